import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { withoutMissingLaunchers } from "./launchers.js";

test("a builder is told a launcher only if it is installed", () => {
  const bin = new ScratchProject({ poetry: "" });
  chmodSync(bin.path("poetry"), 0o755);
  expect(withoutMissingLaunchers("cd api && uv run pytest -q", [bin.root])).toBe("cd api && python3 -m pytest -q");
  expect(withoutMissingLaunchers("poetry run pytest", [bin.root])).toBe("poetry run pytest");
});
