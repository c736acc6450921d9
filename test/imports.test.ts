import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ScratchProject } from "./kit/scratch-project.js";

const check = (files) =>
  spawnSync(process.execPath, ["scripts/check-imports.mjs", new ScratchProject(files).root], { encoding: "utf8" });

test("an import that points down passes", () => {
  expect(check({ "proof/a.ts": 'import "../formats/b.js";' }).status).toBe(0);
});

test.each([
  ["up", "formats/a.ts", 'export { b } from "../proof/b.js";'],
  ["sideways", "config/a.ts", 'await import("../journal/b.js");'],
  ["out of a pure folder", "schedule/a.ts", 'import "node:fs";'],
])("an import that points %s fails", (_, file, text) => {
  expect(check({ [file]: text })).toMatchObject({ status: 1, stdout: expect.stringContaining(file) });
});

test("files that import each other fail, also for a type", () => {
  const files = { "proof/a.ts": 'import "./b.js";', "proof/b.ts": 'import type { A } from "./a.js";' };
  expect(check(files)).toMatchObject({ status: 1, stdout: expect.stringContaining("a circle") });
});
