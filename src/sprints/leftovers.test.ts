import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { readRules } from "../proof/gates/read-rules.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { Leftovers, listLeftovers } from "./leftovers.js";

async function open(settings = {}) {
  const scripts = { test: "node --test", unit: "node --test unit", seed: "node seed.js" };
  const project = new ScratchProject({ "package.json": { scripts }, "cart.json": "[]", ...settings }).commit();
  const { root } = project;
  const start = project.git("rev-parse", "HEAD");
  const [copy, rules] = [{ root, top: root, folder: root, start }, await readRules(root, start)];
  const reopen = () => new Leftovers(copy, rules);
  const [leftovers, list] = [reopen(), () => listLeftovers(copy)];
  const snapshot = () => snapshotTree(root, { base: start, ignore: list() });
  const run = async (command, files) => {
    const before = await snapshot();
    project.write(files);
    return leftovers.afterCommand(command, before, await snapshot());
  };
  return { project, reopen, list, snapshot, run };
}

test("what a test run writes stays out, but for snapshots, lockfiles and code", async () => {
  const { project, list, run } = await open();
  const meant = { "a.test.js.snap": "a", "package-lock.json": "{}", "src/client.js": "a" };
  project.write({ "cart.json": "[1]" });
  const effects = await run("CI=1 npm run unit 2>&1 | tail -5", { ...meant, "cart.json": "[1,2]", "up/17.txt": "a" });
  expect(effects).toEqual({ changed: Object.keys(meant), leftOut: ["cart.json", "up/17.txt"] });
  expect([project.read("cart.json"), list()]).toEqual(["[1]", ["up/17.txt"]]);
  project.write({ "up/17.txt": "typed by the builder" });
  expect(list()).toEqual([]);
});

test.each([
  "npm run seed",
  "npm test -- --update",
  "echo a > out.txt; npm test",
  "echo 'a { b: c; }' > out.txt && npm test",
  "echo a | tee out.txt; npm test",
  "ls lib > out.txt; npm test",
])("what `%s` writes is meant", async (command) => {
  expect(await (await open()).run(command, { "out.txt": "a" })).toEqual({ changed: ["out.txt"], leftOut: [] });
});

test.each([
  ["make", "make docs", "make"],
  ["npm run seed && make check", "npm run seed", "make check V=1"],
])("with the suite `%s`, what `%s` writes is meant, and what `%s` writes is not", async (suite, other, testing) => {
  const { run } = await open({ "specproof.yaml": `gates:\n  test: ${suite}\n` });
  expect((await run(other, { "out.txt": "a" })).leftOut).toEqual([]);
  expect((await run(testing, { "trace.txt": "a" })).leftOut).toEqual(["trace.txt"]);
});

test("after a command that did more than test, the judged run tells which files are the suite's, also in a later process", async () => {
  const { project, reopen, list, snapshot, run } = await open();
  await run("npm run seed && npm test", { "seed.txt": "a", "trace.txt": "a" });
  project.write({ "typed.txt": "a", "by-an-agent.db": "\0" });
  const [tree, written] = [await snapshot(), ["trace.txt", "typed.txt", "by-an-agent.db"]];
  const takeBack = await reopen().afterJudging(tree, written);
  expect(list()).toEqual(["by-an-agent.db", "trace.txt"]);
  takeBack?.();
  expect([await reopen().afterJudging(tree, written), list()]).toEqual([undefined, []]);
});
