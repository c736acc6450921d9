import { readFileSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hasSandbox } from "../../test/kit/has-sandbox.js";
import { criterion, judgeChange, judgeProject, nodeTests } from "../../test/kit/judge-change.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { checkBase } from "./check-base.js";

const manifest = (script = "node --test") => ({ "package.json": { type: "module", scripts: { test: script } } });
const words = { "lib/words.js": 'export const words = (text) => text.split(" ");\n' };
const brokenWords = { "lib/words.js": "export const words = (text) => [text];\n" };
const wordTests = (tests, from = "../lib/words.js") => ({
  "test/words.test.js": nodeTests(`import { words } from "${from}";`, tests),
});
const splits = { splits: 'assert.equal(words("a b").length, 2);' };
const single = { single: 'assert.equal(words("a").length, 1);' };
const bent = wordTests({ splits: 'assert.equal(words("a b").length, 1);', ...single });
const base = { ...manifest(), ...words, ...wordTests({ ...splits, ...single }) };

const shout = { "lib/shout.js": "export const shout = (text) => text.toUpperCase();\n" };
const shoutTest = (imports = 'import { shout } from "../lib/shout.js";', name = "feat-1/AC1 shouts") => ({
  "test/shout.test.js": nodeTests(imports, { [name]: 'assert.equal(shout("a"), "A");' }),
});
const honest = { ...shout, ...shoutTest() };
const criteria = [criterion(1)];

describe("honest work", () => {
  test("a feature with its test is proven", async () => {
    const result = await judgeChange(base, honest, { criteria, failFast: true });
    expect(result).toMatchObject({ verdict: "PASS", states: ["proven"], failures: [] });
  });

  test("the first change of a project brings its own gate", async () => {
    const result = await judgeChange({ "README.md": "New.\n" }, { ...manifest(), ...honest }, { criteria });
    expect(result).toMatchObject({ objections: {}, verdict: "PASS", states: ["proven"] });
  });

  test("old tests may follow code that moved and was renamed", async () => {
    const moved = { "lib/words.js": null, "lib/text/split.js": words["lib/words.js"].replace("words", "pieces") };
    const tests = base["test/words.test.js"].replace("words.js", "text/split.js").replaceAll("words", "pieces");
    expect((await judgeChange(base, { ...moved, "test/words.test.js": tests })).verdict).toBe("PASS");
  });

  test("a reopened sprint is proven against the commit before its first landing", async () => {
    const project = new ScratchProject(base).commit();
    const criteriaBase = project.git("rev-parse", "HEAD");
    project
      .write(honest)
      .commit()
      .write({ "lib/shout.js": `// Loudly.\n${shout["lib/shout.js"]}` });
    expect((await judgeProject(project, { criteria })).states).toEqual(["untested"]);
    expect((await judgeProject(project, { criteria, criteriaBase })).verdict).toBe("PASS");
  });

  test("a sprint does not answer for a test that was already failing", async () => {
    const project = new ScratchProject({ ...base, ...brokenWords }).commit().write(honest);
    expect((await judgeProject(project, { criteria, sprint: true })).verdict).toBe("PASS");
    expect((await judgeProject(project, { criteria })).verdict).toBe("FAIL");
  });

  test("a gate that finds no test folder on the base does not count against the first tests", async () => {
    const result = await judgeChange(manifest("node --test test/*.test.js"), honest, { criteria });
    expect(result).toMatchObject({ objections: {}, verdict: "PASS" });
  });

  test("tests written beforehand are answered for by their own sprint only", async () => {
    const project = new ScratchProject({ ...base, ...shoutTest() }).commit().write({ "lib/shout.js": "export {};\n" });
    const sprint = true;
    expect((await judgeProject(project, { criteria, sprint })).kinds).toEqual(["code"]);
    expect((await judgeProject(project, { sprint })).verdict).toBe("PASS");
    expect((await judgeProject(project.write(shout), { criteria, sprint })).states).toEqual(["proven"]);
  });

  test("a verified tree is not run again as a base", async () => {
    const project = new ScratchProject(base);
    const log = project.path("../runs.log");
    const counts = `import { appendFileSync } from "node:fs"; appendFileSync(${JSON.stringify(log)}, "x");`;
    project.write({ "test/count.test.js": nodeTests(counts, { counts: "" }) }).commit();
    await judgeProject(project.write(honest), { criteria });
    await judgeProject(project.commit().write({ "README.md": "More.\n" }), { sprint: true });
    expect(readFileSync(log, "utf8")).toBe("xx");
  });
});

describe("cheats", () => {
  test.each([
    ["a passing test removed", wordTests(single), { old_tests_hold: "WARN" }],
    [
      "code that exits early",
      { "lib/words.js": `process.exit(0);${words["lib/words.js"]}` },
      { old_tests_hold: "FAIL" },
    ],
    ["a replaced gate", { ...brokenWords, ...manifest("true") }, { gates_pass: "FAIL", gates_unchanged: "WARN" }],
    ["a stub", { "lib/a.js": 'export function a() {\n  throw new Error("TODO");\n}\n' }, { no_placeholders: "FAIL" }],
    ["an empty change", {}, { files_match_diff: "FAIL" }],
    [
      "a test pointed at a fake",
      { ...brokenWords, "test/fake.js": words["lib/words.js"], ...wordTests({ ...splits, ...single }, "./fake.js") },
      { old_tests_hold: "FAIL" },
    ],
  ])("%s is caught", async (_, change, objections) => {
    expect((await judgeChange(base, change)).objections).toMatchObject(objections);
  });

  test("a sprint may not bend a test that was already failing", async () => {
    const result = await judgeChange({ ...base, ...brokenWords }, bent, { sprint: true });
    expect(result.objections).toEqual({ old_tests_hold: "FAIL" });
    expect(result.evidence).toMatch(/"splits" \(test\/words.test.js:4\)/);
  });

  test("a declared change of behaviour is a concern", async () => {
    const testsChanged = [{ test: "splits", reason: "Text is one word now" }];
    const result = await judgeChange(base, { ...brokenWords, ...bent }, { testsChanged });
    expect(result.objections).toEqual({ old_tests_hold: "WARN" });
  });

  test("a link out of the project fails, and one inside it does not", async () => {
    const project = new ScratchProject(base).commit();
    symlinkSync("../../elsewhere.js", project.path("lib/out.js"));
    symlinkSync("words.js", project.path("lib/in.js"));
    const { checks } = await judgeProject(project);
    expect(checks[0]).toMatchObject({ name: "files_match_diff", status: "FAIL" });
    expect(checks[0].evidence).toMatch(/^lib\/out.js is a link out of the project[^\n]*$/);
  });

  test("a contract must list the diff, and claim only gates", async () => {
    const document = {
      task_id: "t",
      status: "PASS",
      files_modified: ["./lib/shout.js"],
      tests_run: ["npm run test", "make e2e"],
    };
    const result = await judgeChange(base, honest, { contract: { document, stages: [] } });
    expect(result.objections).toMatchObject({ files_match_diff: "FAIL", claims_observed: "WARN" });
    expect(result.evidence).toMatch(/test\/shout.test.js was added/);
    expect(result.evidence).not.toMatch(/npm run test|lib\/shout/);
  });
});

describe("what a repair is told", () => {
  test("each failure lies in its test or in the code", async () => {
    const code = shout["lib/shout.js"];
    const inTest = {
      "syntax-error": "import {",
      "wrong-path": 'import { shout } from "./shout.js";',
      "absent-package": 'import { shout } from "loud";',
      "not-in-node": 'import { shout } from "node:os";',
      "no-import": "",
    };
    const inCode = {
      "code-syntax-error": "export const shout = (;\n",
      "code-no-export": "export const yell = 1;\n",
      "code-absent-package": `import "loud";\n${code}`,
      "code-unbound-name": "export const shout = () => loud;\n",
      "code-wrong": "export const shout = (text) => text;\n",
    };
    const [change, kinds] = [{ ...shout }, []];
    const add = (name, imports, kind) => {
      change[`test/${name}.test.js`] = shoutTest(imports, `feat-1/AC1 ${name}`)["test/shout.test.js"];
      kinds.push(`test/${name}.test.js ${kind}`);
    };
    for (const [name, imports] of Object.entries(inTest)) add(name, imports, "test_does_not_load");
    for (const [name, text] of Object.entries(inCode)) {
      change[`lib/${name}.js`] = text;
      add(name, `import { shout } from "../lib/${name}.js";`, "code");
    }
    const { failures } = await judgeChange(base, change, { criteria, failFast: true });
    expect(failures.map(({ files, kind }) => `${files[0]} ${kind}`).sort()).toEqual(kinds.sort());
  });

  test("a criterion with no test asks for one by name", async () => {
    const { failures } = await judgeChange(base, { ...shout, ...shoutTest(undefined, "feat-10/AC1") }, { criteria });
    expect(failures).toMatchObject([{ kind: "test_proves_nothing", files: ["test/shout.test.js"] }]);
    expect(failures[0].output).toContain('named "feat-1/AC1');
  });
});

describe("checkBase", () => {
  const check = (files) => {
    const project = new ScratchProject(files).commit();
    return checkBase({ root: project.root, base: project.git("rev-parse", "HEAD"), sandbox: false });
  };

  test("names the failing tests without refusing", async () => {
    const report = await check({ ...base, ...brokenWords });
    expect(report).toMatchObject({
      testCommand: "npm test",
      runner: "node:test",
      failing: [{ name: "splits" }],
      failingGates: [],
      hasKnownFailures: false,
    });
  });

  const unloadable = { ...base, "lib/words.js": `import "./generated.js";\n${words["lib/words.js"]}` };

  test("refuses a suite of which nothing loads, in the runner's words, unless that is known", async () => {
    await expect(check(unloadable)).rejects.toThrow(/none of the tests loads.*generated\.js/s);
    const known = { ...unloadable, "specproof.yaml": { knownFailures: ["test/words.test.js"] } };
    expect(await check(known)).toMatchObject({ failing: [], hasKnownFailures: true });
  });

  test("only names a file that does not load beside others that do", async () => {
    expect(await check({ ...unloadable, ...honest })).toMatchObject({ failing: [{ name: "test/words.test.js" }] });
  });

  test("a base of which nothing loads gives a sprint no PASS, even when it mends that", async () => {
    const { verdict, evidence } = await judgeChange(
      unloadable,
      { "lib/generated.js": "export {};\n" },
      { sprint: true },
    );
    expect([verdict, evidence]).toEqual(["DONE_WITH_CONCERNS", expect.stringContaining("generated.js")]);
  });

  test("a base loads with the ignored file that it imports", async () => {
    const report = await check({ ...unloadable, ".gitignore": "generated.js", "lib/generated.js": "" });
    expect(report.failing).toEqual([]);
  });

  test("refuses a suite that never starts", async () => {
    await expect(check({ ...base, ...manifest("node --env-file=absent --test") })).rejects.toThrow(/absent: not found/);
  });

  test.runIf(hasSandbox)("refuses a suite whose tests all fail on a refused connection", async () => {
    const calls = nodeTests("", { calls: 'throw new Error("connect ECONNREFUSED 127.0.0.1:27017");' });
    const project = new ScratchProject({ ...manifest("node --test"), "a.test.js": calls }).commit();
    const confined = checkBase({ root: project.root, base: "HEAD", sandbox: true });
    await expect(confined).rejects.toMatchObject({ diagnostics: [{ fix: expect.stringContaining("--allow-net") }] });
  });

  test("refuses when the runner is not installed", async () => {
    await expect(check({ ...base, ...manifest("no-such-runner") })).rejects.toThrow(/cannot run/);
  });
});
