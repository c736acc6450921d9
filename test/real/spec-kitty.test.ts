import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ScratchProject } from "../kit/scratch-project.js";

const missions = path.resolve(import.meta.dirname, "../../assets/missions");
const python = process.env.SPEC_KITTY_PYTHON;

const withSpecKitty = (project, script, ...args) =>
  execFileSync(
    python ?? "uv",
    [
      ...(python ? [] : ["run", "--quiet", "--no-project", "--with", "spec-kitty-cli==3.2.7", "python"]),
      "-c",
      script,
      ...args,
    ],
    { cwd: project.path("."), encoding: "utf8" },
  ).trim();

test("spec-kitty lists our feature and loads our missions", async () => {
  const project = new ScratchProject({ "README.md": "# Desk\n" }).commit();
  await project.specproof("new", "Late fees");
  const list = `
import pathlib
from specify_cli.context.mission_resolver import resolve_mission
print(resolve_mission("late-fees", pathlib.Path.cwd()).mission_slug)`;
  expect(withSpecKitty(project, list)).toBe("001-late-fees");

  const load = `
import pathlib, sys
from runtime.next._internal_runtime.schema import load_mission_template_file
for file in sys.argv[1:]: print(load_mission_template_file(pathlib.Path(file)).steps[-1].id)`;
  const keys = readdirSync(missions).filter((name) => !name.endsWith(".md"));
  const files = keys.map((key) => path.join(missions, key, "mission-runtime.yaml"));
  expect(withSpecKitty(project, load, ...files).split("\n")).toEqual(["review", "publish", "review"]);
});
