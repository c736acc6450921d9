import fs from "node:fs";
import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { createCopy } from "./create-copy.js";
import { listChangesBeside } from "./list-changes.js";
import { overlayFiles } from "./overlay-files.js";
import { snapshotTree } from "./snapshot-tree.js";

const changes = (project, tree, base = "HEAD") =>
  project.git("diff", "--name-status", "--no-renames", base, tree).split("\n").filter(Boolean);

test("a package's snapshot holds what changed beside it, committed or not, but no bookkeeping", async () => {
  const project = new ScratchProject({ "app/a": "1", "lib/b": "1", "lib/c": "1" }).commit();
  project.write({ "lib/b": "2" }).commit().write({ "lib/c": "2", "lib/d": "1", "lib/.rstack/x": "1" });
  const app = project.path("app");
  const tree = await snapshotTree(app, { base: "HEAD^" });
  expect(changes(project, tree, "HEAD^")).toEqual(["M\tlib/b", "M\tlib/c", "A\tlib/d"]);
  expect(await listChangesBeside(app, "HEAD^", tree)).toEqual(["lib/b", "lib/c", "lib/d"]);
  expect(await listChangesBeside(project.root, "HEAD^", tree)).toEqual([]);
  project.git("config", "status.showUntrackedFiles", "no");
  expect(changes(project, await snapshotTree(app, { base: "HEAD" }))).toEqual(["M\tlib/c"]);
});

test("what a branch changed outside a sparse checkout counts", async () => {
  const project = new ScratchProject({ "far/b": "1", "near/c": "1" }).commit().write({ "far/b": "2" }).commit();
  project.git("sparse-checkout", "set", "--sparse-index", "near");
  expect(changes(project, await snapshotTree(project.root, { base: "HEAD^" }))).toEqual([]);
});

test("a file that nobody touched stays as it is stored, whatever its attributes say now", async () => {
  const project = new ScratchProject({ "win.txt": "a\r\nb\r\n", "x.up": "a\n", "own.txt": "1\n", run: "" });
  fs.chmodSync(project.path("run"), 0o755);
  project.commit().write({ ".git/info/attributes": "*.txt text\n*.up filter=up\n" });
  project.git("config", "filter.up.smudge", "tr a-z A-Z");
  const { folder } = await createCopy(project.root, { tree: "HEAD" });
  for (const place of [folder, project.root]) {
    project.write({ [`${place}/own.txt`]: "2\r\n" });
    const tree = await snapshotTree(project.root, { folder: place, base: "HEAD" });
    expect([changes(project, tree), project.git("cat-file", "-s", `${tree}:own.txt`)]).toEqual([["M\town.txt"], "2"]);
  }
});

test("a conflict, a file that is only meant to be added and a change of mode are taken as they are on disk", async () => {
  const project = new ScratchProject({ a: "1", b: "1", ".bober/x": "1" }).commit().write({ a: "2", ".bober/x": "2" });
  project.git("stash");
  project.write({ a: "3", ".bober/x": "3" }).commit();
  expect(() => project.git("stash", "pop")).toThrow();
  project.write({ a: "4", empty: "", full: "1" }).git("add", "--intent-to-add", "empty", "full");
  fs.chmodSync(project.path("b"), 0o755);
  const tree = await snapshotTree(project.root, { base: "HEAD" });
  expect(changes(project, tree)).toEqual(["M\ta", "M\tb", "A\tempty", "A\tfull"]);
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is kept byte for byte", async () => {
  const project = new ScratchProject({ a: "1" }).commit();
  const at = (folder: string) => Buffer.concat([Buffer.from(folder), Buffer.from("/café", "latin1")]);
  fs.writeFileSync(at(project.root), "1");
  const tree = await snapshotTree(project.root, { base: "HEAD" });
  const { folder } = await createCopy(project.root, { tree: "HEAD" });
  await overlayFiles(project.root, { folder, tree, files: ["caf\ufffd"] });
  expect(fs.readFileSync(at(folder), "utf8")).toBe("1");
});

test("a tree's id can be had without storing anything", async () => {
  const project = new ScratchProject({ a: "1" }).commit().write({ a: "2", "new/b": "3" });
  const objects = project.git("count-objects");
  const tree = await snapshotTree(project.root, { base: "HEAD", store: false });
  expect(project.git("count-objects")).toBe(objects);
  expect(await snapshotTree(project.root, { base: "HEAD" })).toBe(tree);
});
