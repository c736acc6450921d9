import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { editFile, recordSlate, restoreSlate } from "./slate.js";

test("what was added, changed or removed is undone, and bytecode is kept", () => {
  const project = new ScratchProject({ "a.py": "a", "data/seed": "1", "node_modules/left/index.js": "" });
  const at = (file: string): string => path.join(project.root, file);
  const slate = recordSlate(project.root);
  editFile(slate, at("a.py"), "b");
  const edited = fs.statSync(at("a.py")).mtimeMs;
  fs.rmSync(at("data/seed"));
  project.write({ "data/app.db": "", "node_modules/.cache/app.db": "", "__pycache__/a.pyc": "" });
  expect(restoreSlate(slate)).toBe(true);
  expect(["a.py", "data/seed"].map((file) => fs.readFileSync(at(file), "utf8"))).toEqual(["a", "1"]);
  expect(fs.statSync(at("a.py")).mtimeMs).toBeGreaterThanOrEqual(edited + 1000);
  expect(["data/app.db", "node_modules/.cache", "__pycache__"].filter((file) => project.exists(file))).toEqual([
    "__pycache__",
  ]);
});

test("a folder that became a link is not written through", () => {
  const [project, outside] = [new ScratchProject({ "data/seed": "1" }), new ScratchProject({ seed: "mine" })];
  const slate = recordSlate(project.root);
  fs.rmSync(path.join(project.root, "data"), { recursive: true });
  fs.symlinkSync(outside.root, path.join(project.root, "data"));
  expect([restoreSlate(slate), fs.readFileSync(path.join(outside.root, "seed"), "utf8")]).toEqual([false, "mine"]);
});
