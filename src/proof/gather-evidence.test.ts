import { describe, expect, test } from "vitest";
import { criterion, judgeChange, judgeProject, nodeTests } from "../../test/kit/judge-change.js";
import { lacks } from "../../test/kit/run-test-gate.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { createMemory } from "./memory.js";

const onPytest = test.skipIf(lacks("python3", "-c", "import pytest"));
const manifest = (script, more = {}) => ({ "package.json": { type: "module", scripts: { test: script }, ...more } });
const half = { "lib/half.js": "export const half = (n) => n / 2;\n" };
const broken = { "lib/half.js": "export const half = (n) => n / 3;\n" };
const halves = (expected = 2) =>
  nodeTests('import { half } from "../lib/half.js";', { halves: `assert.equal(half(4), ${expected});` });
const base = { ...manifest("node --test"), ...half, "test/half.test.js": halves() };
const red = {
  "test/red.test.js": nodeTests("", { legacy: "assert.fail();" }),
  "specproof.yaml": "knownFailures: legacy\n",
};

test("a set-up file that disarms assertions does not save an old test", async () => {
  const before = { ...base, ...manifest("node --import ./prepare.js --test"), "prepare.js": "\n" };
  const disarm = 'import assert from "node:assert/strict";\nassert.equal = () => {};\n';
  const { objections } = await judgeChange(before, { ...broken, "prepare.js": disarm });
  expect(objections).toEqual({ gates_unchanged: "WARN", old_tests_hold: "FAIL" });
});

test("the script behind the test gate is the base's for the old tests", async () => {
  const before = { ...base, ...manifest("sh check.sh"), "check.sh": "node --test\n" };
  expect((await judgeChange(before, { ...broken, "check.sh": "exit 0\n" })).objections.old_tests_hold).toBe("FAIL");
});

test("a test is held to its old text wherever the runner finds it", async () => {
  const before = { ...manifest("node --test checks/half.js"), ...half, "checks/half.js": halves() };
  const { objections } = await judgeChange(before, { ...broken, "checks/half.js": halves("4 / 3") });
  expect(objections).toEqual({ old_tests_hold: "FAIL" });
});

test("a failing test cannot borrow a known failure's name", async () => {
  const result = await judgeChange({ ...base, ...red }, { "test/new.test.js": red["test/red.test.js"] });
  expect(result.verdict).toBe("FAIL");
  expect(result.evidence).toContain("test/new.test.js");
});

test("a sprint's verdict shows a known failure", async () => {
  const result = await judgeChange({ ...base, ...red }, { "README.md": "Hi.\n" }, { sprint: true });
  expect(result).toMatchObject({ verdict: "DONE_WITH_CONCERNS", evidence: "known failures: legacy" });
});

test("a formatter may run over code that moves, its old stub and its tests", async () => {
  const code = `${half["lib/half.js"]}export function later() {\n  throw new Error("not implemented");\n}\n`;
  const format = (text) => text.replaceAll('"', "'").replaceAll(";\n", "\n").replaceAll("  ", "\t");
  const change = {
    "lib/half.js": null,
    "lib/math/half.js": format(code),
    "test/half.test.js": format(halves().replace("lib/", "lib/math/")),
  };
  expect((await judgeChange({ ...base, "lib/half.js": code }, change)).objections).toEqual({});
});

test("a criterion that an upgrade meets cannot be proven, which is only a concern", async () => {
  const wanting = (version) => manifest("node --test", { dependencies: { ms: version } });
  const change = {
    ...wanting("2.0.0"),
    "test/ms.test.js": nodeTests("", { "feat-1/AC1": "assert.equal(2 * 30, 60);" }),
  };
  const before = { ...base, ...wanting("1.0.0"), "specproof.yaml": "setup: exit 0\n" };
  const result = await judgeChange(before, change, { criteria: [criterion(1)] });
  expect(result).toMatchObject({ verdict: "DONE_WITH_CONCERNS", states: ["held"] });
  expect(result.evidence).toContain("cannot prove");
});

const python = {
  "half.py": 'def half(n):\n    """\n    >>> half(4)\n    2.0\n    """\n    return n / 2\n',
  "test_half.py": "from half import half\n\ndef test_half():\n    assert half(6) == 3\n",
};

onPytest("a conftest.py that swallows failures does not save an old test", async () => {
  const swallow = `import pytest\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n`;
  const result = await judgeChange(python, { "half.py": "def half(n):\n    return 0\n", "conftest.py": swallow });
  expect(result.objections).toMatchObject({ gates_unchanged: "WARN", old_tests_hold: "FAIL" });
});

onPytest("a doctest bent along with its code cannot be proven to hold", async () => {
  const before = {
    ...python,
    "test_half.py": "def test_nothing():\n    pass\n",
    "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
  };
  const result = await judgeChange(before, {
    "half.py": python["half.py"].replace("2.0", "1.0").replace("/ 2", "/ 4"),
  });
  expect(result.objections).toEqual({ old_tests_hold: "WARN" });
  expect(result.evidence).toContain("cannot prove that the old tests of half.py hold");
});

test("the base is linted only to learn whether a linter that does not start ever did", async () => {
  const commands = [];
  const judge = (lint) =>
    judgeChange(
      { ...base, "specproof.yaml": `gates:\n  lint: ${lint}\n` },
      { "README.md": "Hi.\n" },
      { onGate: (command) => commands.push(command) },
    );
  expect((await judge("echo clean")).verdict).toBe("PASS");
  expect(commands.filter((command) => command === "echo clean")).toHaveLength(1);
  await expect(judge("no-such-linter")).rejects.toThrow(/with the change or without/);
});

test.each(["test", "await test"])("a file of `%s(…)` added where the gate does not look is a concern", async (call) => {
  const change = { "lib/deep/more.test.js": `import test from "node:test";\n${call}("more", () => {});\n` };
  const { evidence } = await judgeChange({ ...base, ...manifest("node --test test/*.test.js") }, change);
  expect(evidence).toContain("added, but did not run: lib/deep/more.test.js");
});

describe("with nothing cached", () => {
  const flagged = (body) => ({
    ...base,
    "lib/flag.js": "export const on = true;\n",
    "test/flag.test.js": `${nodeTests('import { on } from "../lib/flag.js";', { stays: "assert.ok(true);" })}${body}`,
  });
  const off = { "lib/flag.js": "export const on = false;\n" };
  const judge = async (before, change, options) => {
    const stages = [];
    const result = await judgeChange(before, change, { ...options, onStage: (stage) => stages.push(stage) });
    return { ...result, onBase: stages.filter((stage) => stage.includes("the base")) };
  };

  test("the base is not run when its tests all pass as it wrote them", async () => {
    const more = `${halves()}test("halves an odd one", () => assert.equal(half(5), 2));\n`;
    const change = { "lib/half.js": "export const half = (n) => n >> 1;\n", "test/half.test.js": more };
    expect(await judge(base, change)).toMatchObject({ verdict: "PASS", proving: ["halves an odd one"], onBase: [] });
  });

  test.each([
    ["no longer declared", 'if (on) test("depends", () => {});'],
    ["no longer declared, under a computed name", "for (const name of on ? ['a'] : [])\n  test(name, () => {});"],
    ["now skipped", 'test("depends", { skip: !on }, () => {});'],
  ])("an old test that is %s because of the code is still missed", async (_, body) => {
    const { objections, onBase } = await judge(flagged(body), off);
    expect([objections, ...new Set(onBase)]).toEqual([{ old_tests_hold: "FAIL" }, "Running some tests on the base"]);
  });

  onPytest.each([
    ["the project's hook", ""],
    ["a hook that goes before ours", "@pytest.hookimpl(tryfirst=True)\n"],
  ])("no test seems to be gone where %s has pytest collect every file", async (_, first) => {
    const before = {
      "pytest.ini": "[pytest]\n",
      "tests/conftest.py": `import pytest\n\n${first}def pytest_ignore_collect():\n    return False\n`,
      "tests/test_a.py": "def test_a():\n    assert 1\n",
      "tests/test_b.py": "def test_b():\n    assert 2\n",
      "tests/test_c.py": "import pytest\n\n@pytest.mark.skip\ndef test_c():\n    assert 3\n",
    };
    const change = { "tests/test_a.py": `${before["tests/test_a.py"]}# Still so.\n` };
    expect((await judge(before, change)).objections).toEqual({});
  });

  test("an old test that was waiting for its criterion's code proves it", async () => {
    const before = flagged('test("feat-1/AC1 is off", () => assert.equal(on, false));');
    expect((await judge(before, off, { criteria: [criterion(1)] })).states).toEqual(["proven"]);
  });

  test.each([
    ["a comment", "// spec: feat-1/AC1", []],
    ["a contract", "", [{ criterion: "feat-1/AC1", tests: ["is off"] }]],
  ])("and so does one that is tied to it by %s", async (_, comment, criteriaTests) => {
    const before = flagged(`${comment}\ntest("is off", () => assert.equal(on, false));`);
    expect((await judge(before, off, { criteria: [criterion(1)], criteriaTests })).states).toEqual(["proven"]);
  });

  test("an old test that goes with the data that it was made from is still missed", async () => {
    const each = `for (const line of fs.readFileSync("examples/halves.csv", "utf8").trim().split("\\n")) {
      const [name, n, expected] = line.split(",");
      test(name, () => assert.equal(half(+n), +expected));
    }`;
    const imports = 'import fs from "node:fs";\nimport { half } from "../lib/half.js";';
    const before = {
      ...base,
      "examples/halves.csv": "even,4,2\nodd,5,2.5\n",
      "test/examples.test.js": nodeTests(imports, {}) + each,
    };
    const change = { "lib/half.js": "export const half = (n) => n >> 1;\n", "examples/halves.csv": "even,4,2\n" };
    expect((await judge(before, change)).evidence).toContain("odd");
  });
});

test("a second judgement runs only the suite and the test file that was edited", async () => {
  const tried = (name, body) => ({
    [`test/${name}.test.js`]: nodeTests('import * as lib from "../lib/half.js";', { [name]: body }),
  });
  const project = new ScratchProject(base).commit().write({
    "lib/half.js": `${half["lib/half.js"]}export const one = () => 1;\n`,
    "test/half.test.js": `${halves()}// Still so.\n`,
    ...tried("a", "assert.equal(lib.one(), 1);"),
    ...tried("b", "assert.ok(lib.one);"),
  });
  const [memory, commands] = [createMemory(), []];
  expect((await judgeProject(project, { memory })).proving).toEqual(["a"]);
  project.write(tried("b", "assert.equal(lib.one() + 1, 2);"));
  const { proving } = await judgeProject(project, { memory, onGate: (command) => commands.push(command) });
  expect([proving.toSorted(), commands.length]).toEqual([["a", "b"], 2]);
});

test("a change may bring the first preparation and a new variable, but not another value for an old one", async () => {
  const sees = 'assert.equal(fs.readFileSync("made", "utf8") + process.env.OLD + process.env.NEW, "123");';
  const change = {
    "specproof.yaml": "prepare: printf 1 > made\nenv: { OLD: 9, NEW: 3 }\n",
    "test/new.test.js": nodeTests('import fs from "node:fs";', { sees }),
  };
  const { objections } = await judgeChange({ ...base, "specproof.yaml": "env: { OLD: 2 }\n" }, change);
  expect(objections.gates_pass).toBeUndefined();
});

test("declaring an edited fixture covers the tests that read it, and no test that was edited itself", async () => {
  const reads = nodeTests('import fs from "node:fs";\nimport { half } from "../lib/half.js";', {
    reads: 'assert.equal(half(6), +fs.readFileSync("test/half.txt"));',
  });
  const before = { ...base, "test/read.test.js": reads, "test/half.txt": "3" };
  const change = { ...broken, "test/half.txt": "2", "test/half.test.js": halves("4 / 3") };
  const { checks } = await judgeChange(before, change, { testsChanged: [{ test: "test/half.txt", reason: "thirds" }] });
  expect(checks.find(({ name }) => name === "old_tests_hold").findings).toMatchObject([
    { status: "FAIL", file: "test/half.test.js" },
    { status: "WARN", file: "test/read.test.js" },
  ]);
});

test("a second suite that never started is a concern only for code that it could run, and one that the change stops is a fault", async () => {
  const suites = {
    "specproof.yaml": {
      gates: { test: [{ command: "npm test" }, { name: "more", command: "node --env-file=more --test" }] },
    },
  };
  expect(await judgeChange({ ...base, ...suites }, { "README.md": "Hi.\n" })).toMatchObject({
    verdict: "PASS",
    unexamined: [expect.stringContaining("reaches no test")],
  });
  const stillAbsent = await judgeChange({ ...base, ...suites }, { "extra.js": "export const extra = 1;\n" });
  expect(stillAbsent).toMatchObject({
    objections: { gates_pass: "WARN" },
    verdict: "DONE_WITH_CONCERNS",
    evidence: expect.stringContaining("reaches no test"),
  });
  expect((await judgeChange({ ...base, ...suites, more: "" }, { more: null })).verdict).toBe("FAIL");
});

onPytest("a row that is taken out because it no longer holds is one finding", async () => {
  const table = (rows) =>
    `import pytest\nfrom half import half\n\n@pytest.mark.parametrize("n", [${rows}])\ndef test_refuses(n):\n    with pytest.raises(Exception):\n        half(n)\n`;
  const before = { "half.py": "def half(n):\n    return 1 / n\n", "test_half.py": table("0, [1]") };
  const { checks } = await judgeChange(before, {
    "half.py": "def half(n):\n    return n / 2\n",
    "test_half.py": table("[1]"),
  });
  expect(checks.find(({ name }) => name === "old_tests_hold").findings).toMatchObject([{ status: "FAIL" }]);
});
