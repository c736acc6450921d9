import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { lacks } from "../../test/kit/run-test-gate.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { createCopy } from "./create-copy.js";
import { overlayFiles } from "./overlay-files.js";
import { snapshotTree } from "./snapshot-tree.js";

const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const changes = (project, tree) =>
  project.git("diff", "--name-status", "--no-renames", "HEAD", tree).split("\n").filter(Boolean);
const read = (copy, file) => fs.readFileSync(path.join(copy.folder, file), "utf8");
const has = (copy, file) => fs.existsSync(path.join(copy.folder, file));
const inCopy = (copy, program, ...args) => execFileSync(program, args, { cwd: copy.folder, encoding: "utf8" }).trim();

describe("a snapshot", () => {
  test("holds edits, new files and deletions, but no bookkeeping or ignored file, and leaves the index alone", async () => {
    const project = new ScratchProject({ ".gitignore": "*.log", a: "1", b: "1", ".bober/spec": "1", "plan.json": "1" });
    project.commit().write({ a: "2", b: null, "b/é [1]": "1", "x.log": "1", "kept.log": "1", ".bober/spec": "2" });
    project
      .write({ ".rstack/run": "1", "plan.json": "2", "node_modules/x/index.js": "1" })
      .git("add", "-f", "kept.log");
    project.git("config", "core.quotePath", "false");
    const status = project.git("status", "--porcelain");
    const tree = await snapshotTree(project.root, { base: "HEAD", ignore: ["plan.json"] });
    expect(changes(project, tree)).toEqual(["M\ta", "D\tb", "A\tb/é [1]", "A\tkept.log"]);
    expect(project.git("status", "--porcelain")).toBe(status);
  });

  test("sees an edit that the index was told to overlook, and no deletion in a sparse checkout", async () => {
    const project = new ScratchProject({ a: "1", "far/b": "1", "near/c": "1" }).commit();
    project.git("sparse-checkout", "set", "near");
    project.write({ a: "2" }).git("update-index", "--assume-unchanged", "a");
    expect(changes(project, await snapshotTree(project.root, { base: "HEAD" }))).toEqual(["M\ta"]);
  });

  test("can be taken and copied before the first commit", async () => {
    const project = new ScratchProject({ a: "1" });
    project.git("init", "--quiet");
    const tree = await snapshotTree(project.root, { base: emptyTree });
    expect(read(await createCopy(project.root, { tree, commit: emptyTree }), "a")).toBe("1");
  });
});

describe("a copy", () => {
  test("is a checkout with history and tags that the user's repository knows nothing of", async () => {
    const project = new ScratchProject({ a: "old" }).commit().write({ a: "new" });
    project.git("tag", "-am", "One", "v1");
    const copy = await createCopy(project.root, { tree: "HEAD", commit: "HEAD" });
    expect(read(copy, "a")).toBe("old");
    expect(inCopy(copy, "git", "describe", "--dirty")).toBe("v1");
    expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
    await copy.remove();
    expect(has(copy, ".")).toBe(false);
  });

  test("of a project below the top is snapshotted and overlaid by project-relative paths", async () => {
    const project = new ScratchProject({ "app/a": "1", "app/b": "1", "app/.bober/x": "1", other: "1" }).commit();
    const root = project.path("app");
    const copy = await createCopy(root, { tree: "HEAD", commit: "HEAD" });
    for (const file of ["a", "b", "c", ".bober/x"]) fs.writeFileSync(path.join(copy.folder, file), "2");
    const snapshot = async () => changes(project, await snapshotTree(root, { folder: copy.folder, base: "HEAD" }));
    expect(await snapshot()).toEqual(["M\tapp/a", "M\tapp/b", "A\tapp/c"]);
    await overlayFiles(root, { folder: copy.folder, tree: "HEAD", files: ["a", "c"] });
    expect(await snapshot()).toEqual(["M\tapp/b"]);
  });

  test("has dependencies that can be written without touching the user's, or the next copy's", async () => {
    const project = new ScratchProject({ ".gitignore": "node_modules/", "node_modules/x/i.js": "1" }).commit();
    const first = await createCopy(project.root, { tree: "HEAD" });
    fs.writeFileSync(path.join(first.folder, "node_modules/x/i.js"), "patched");
    expect(project.read("node_modules/x/i.js")).toBe("1");
    expect(read(await createCopy(project.root, { tree: "HEAD" }), "node_modules/x/i.js")).toBe("1");
    expect(has(await createCopy(project.root, { tree: "HEAD", dependencies: false }), "node_modules")).toBe(false);
  });

  test("resolves a workspace package to its own files", async () => {
    const project = new ScratchProject({ ".gitignore": "node_modules", "lib/index.js": 'module.exports = "tree";' });
    project.commit().write({ "lib/index.js": 'module.exports = "user";', "node_modules/.keep": "" });
    fs.symlinkSync("../lib", project.path("node_modules/near"));
    fs.symlinkSync(project.path("lib"), project.path("node_modules/far"));
    const copy = await createCopy(project.root, { tree: "HEAD" });
    expect(inCopy(copy, "node", "-p", 'require("near") + require("far")')).toBe("treetree");
  });

  test.skipIf(lacks("python3", "--version"))("resolves an editable Python install to its own files", async () => {
    const project = new ScratchProject({ ".gitignore": ".venv", "src/shop.py": 'of = "tree"' }).commit();
    const inProject = (...command) => inCopy({ folder: project.root }, ...command);
    inProject("python3", "-m", "venv", "--without-pip", ".venv");
    const packages = inProject(".venv/bin/python", "-c", "import site; print(site.getsitepackages()[0])");
    project.write({ [`${packages}/__editable__.shop.pth`]: `${project.path("src")}\n`, "src/shop.py": 'of = "user"' });
    const copy = await createCopy(project.root, { tree: "HEAD" });
    expect(inCopy(copy, ".venv/bin/python", "-c", "import shop; print(shop.of)")).toBe("tree");
  });

  test("carries the ignored files that are listed, and nothing from outside", async () => {
    const project = new ScratchProject({ ".gitignore": "gen\n*.db\n.env", "gen/a/b": "1", "x.db": "1", ".env": "1" });
    const copy = await createCopy(project.commit().root, { tree: "HEAD", carry: ["gen/", "*.db", "absent"] });
    expect(["gen/a/b", "x.db", ".env"].map((file) => has(copy, file))).toEqual([true, true, false]);
    await expect(createCopy(project.root, { tree: "HEAD", carry: ["../x"] })).rejects.toThrow("carry cannot take");
  });
});
