import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ScratchProject } from "./kit/scratch-project.js";
import { scriptedServer } from "./kit/scripted-server.js";

const script = path.resolve(import.meta.dirname, "../bench/history/history.mjs");
const code = (factor: string) => `import { ten } from "ten";\nexport const scale = (n) => n * ${factor};\n`;
const tests = (expected: number) => `import assert from "node:assert/strict";
import test from "node:test";
import { scale } from "../src/scale.js";

test("scales two", () => {
  assert.equal(scale(2), ${expected});
});
`;

/** Newest first: a commit with no test, a red one, a changed behaviour, and the first. */
function createHistory() {
  const project = new ScratchProject({
    ".gitignore": "node_modules/\n",
    "node_modules/ten/index.js": "exports.ten = 10;\n",
    "package.json": { type: "module", scripts: { test: "node --test" } },
  });
  project.write({ "src/scale.js": code("1"), "test/scale.test.js": tests(2) }).commit("Scale by one");
  project.write({ "src/scale.js": code("ten"), "test/scale.test.js": tests(20) }).commit("Scale by ten");
  project.write({ "src/scale.js": code("3"), "test/scale.test.js": tests(7) }).commit("Scale by three");
  project.write({ "src/scale.js": code("3.5") }).commit("Scale by more");
  return project;
}

function addHalving(project: ScratchProject) {
  const halving = tests(1).replaceAll("scale", "halve");
  project
    .write({ "src/halve.js": "export const halve = (n) => n / 2;\n", "test/halve.test.js": halving })
    .commit("Halve");
}

function bench(project: ScratchProject, ...flags: string[]) {
  const args = [script, project.root, "--results", project.path("../results.jsonl"), "--test", "node --test", ...flags];
  return promisify(execFile)(process.execPath, args, { env: { ...process.env, TMPDIR: project.path("..") } });
}

const resultsOf = (project: ScratchProject) =>
  project
    .read("../results.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a history is judged past its red commit, and resumed, and the repository stays as it was", async () => {
  const project = createHistory();
  const stateOf = () => [project.git("for-each-ref"), project.git("status", "--ignored"), fs.readdirSync(project.root)];
  const before = stateOf();
  const first = await bench(project, "--mode", "judge");
  expect(first.stdout).toMatch(
    /red .* is not counted: `node --test` fails[\s\S]*MISS .*old_tests_hold.*scales two[\s\S]*judge: 0 of 1 ok\n1 FAIL/,
  );
  const objection = { name: "old_tests_hold", status: "FAIL", evidence: expect.stringContaining("scales two") };
  expect(resultsOf(project)).toMatchObject([
    { subject: "Scale by three", verdict: "FAIL" },
    { subject: "Scale by three", green: false },
    {
      subject: "Scale by ten",
      verdict: "FAIL",
      objections: expect.arrayContaining([expect.objectContaining(objection)]),
    },
    { subject: "Scale by ten", green: true },
  ]);
  expect(await bench(project, "--mode", "judge")).toEqual({ stdout: first.stdout, stderr: "" });
  expect(stateOf()).toEqual(before);
});

test("a commit that is not refused is judged with no run of the bare suite", async () => {
  const project = createHistory();
  addHalving(project);
  await bench(project, "--mode", "judge", "--commits", "1");
  expect(resultsOf(project)).toMatchObject([{ trial: "judge", verdict: "PASS", objections: [] }]);
});

test("the chosen commands are timed in runs of the suite, with a virtualenv of any name active", async () => {
  const project = createHistory();
  project.write({ ".gitignore": "node_modules/\n.ve/\n", ".ve/pyvenv.cfg": "" }).commit("Ignore the virtualenv");
  addHalving(project);
  const suite = 'test "$VIRTUAL_ENV" = "$PWD/.ve" && node --test';
  const { stdout } = await bench(project, "--commit", "HEAD", "--test", suite, "--time", "verify", "finish");
  const { ok, figures } = resultsOf(project)[1];
  expect(ok).toBe(true);
  expect(Object.keys(figures).sort()).toEqual(["finish", "first finish", "suite", "verify"]);
  expect(Math.min(...Object.values<number>(figures))).toBeGreaterThan(0);
  expect(stdout).toContain("Medians");
});

test("a model gets the message, in a clone that does not hold the commit", async () => {
  const project = createHistory();
  const commit = project.git("rev-parse", "HEAD~2");
  const server = await scriptedServer({});
  const { stdout } = await bench(project, ...server.flags, "--quick", "--commit", commit, "--keep");
  expect(stdout).toMatch(/MISS .*the script has no line[\s\S]*0 of 1 ok/);
  expect(server.requests[0].text).toContain("Scale by ten");
  const { folder } = JSON.parse(project.read("../results.jsonl").trim().split("\n")[1]);
  const objects = project.git("-C", folder, "cat-file", "--batch-all-objects", "--batch-check");
  expect(objects).toContain(project.git("rev-parse", `${commit}^`));
  expect(objects).not.toContain(commit);
  expect(objects).not.toContain(project.git("rev-parse", `${commit}:test/scale.test.js`));
});
