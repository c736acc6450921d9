import { expect, test } from "vitest";
import { readFolderRules } from "../src/proof/gates/read-rules.js";
import { runGates } from "../src/proof/gates/run-gates.js";
import { judgeChange, nodeTests } from "./kit/judge-change.js";
import { ScratchProject } from "./kit/scratch-project.js";

const manifest = (script = "node --test") => ({ type: "module", scripts: { test: script } });
const code = (body) => `export function count() {\n  ${body};\n}\n`;
const counts = (wanted) =>
  nodeTests('import { count } from "../src/count.js";', { counts: `assert.equal(count(), ${wanted});` });
const suite = (folder, body = "return 1") => ({
  [`${folder}/package.json`]: manifest(),
  [`${folder}/src/count.js`]: code(body),
  [`${folder}/test/count.test.js`]: counts(1),
});
const both = { ...suite("api"), ...suite("web") };

test("only the suites of the chosen files run, and every path starts at the project's top", async () => {
  const { root } = new ScratchProject({ ...both, ...suite("web", 'throw new Error("no luck")') });
  const only = ["web/test/count.test.js"];
  const runs = await runGates(root, await readFolderRules(root), { root, sandbox: false, only });
  const failure = { file: only[0], ranIn: "web", implicated: ["web/src/count.js", only[0]] };
  expect(runs).toMatchObject([{ gate: { folder: "web" }, tests: [failure] }]);
  expect(runs[0].tests[0].output).toContain("at web/src/count.js:2");
});

test("a bent test is not vouched for by its namesake in another suite", async () => {
  const bent = { "web/src/count.js": code("return 2"), "web/test/count.test.js": counts(2) };
  const { objections, evidence } = await judgeChange(both, bent);
  expect(objections).toEqual({ old_tests_hold: "FAIL" });
  expect(evidence).toContain("web/test/count.test.js");
});

test("the base's suite is run as it was, and one that the change adds is run too", async () => {
  const change = { ...suite("web", "return 2"), "web/package.json": manifest("true"), ...suite("admin", "return 3") };
  const { objections, failures, evidence } = await judgeChange(both, change);
  expect(failures.map(({ files }) => files[0])).toEqual(
    expect.arrayContaining(["web/test/count.test.js", "admin/test/count.test.js"]),
  );
  expect(objections).toMatchObject({ gates_pass: "FAIL", gates_unchanged: "WARN" });
  expect(evidence).toContain("the test gate of web `node --test` became `true`");
});

test("a suite with no per-test results hides neither its own failure nor the other's tests", async () => {
  const base = { ...both, "api/package.json": manifest("node test/count.test.js") };
  const { verdict, gates, evidence } = await judgeChange(base, { "api/src/count.js": code("return 2") });
  expect([verdict, gates]).toMatchObject(["FAIL", [{ suite: "api", passed: false }, { tests: { passed: 1 } }]]);
  expect(evidence).toContain("cd api && npm test failed");
});

test("changed code that no suite covers is named, and scripts, settings and docs are not", async () => {
  const beside = { "scripts/seed.py": "a = 1\n", "eslint.config.js": "1;\n", "deploy.sh": ":\n", "README.md": "a\n" };
  const change = { ...beside, "jobs/send.js": "1;\n", "api/worker.py": "a = 1\n", "api/src/more.js": "1;\n" };
  const { objections, evidence } = await judgeChange(suite("api"), change);
  expect(objections).toEqual({ gates_pass: "WARN" });
  expect(evidence).toMatch(/no suite covers.*: api\/worker.py, jobs\/send.js$/);
});
