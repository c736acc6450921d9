import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { judgeGates } from "../checks/gates-pass.js";
import { prepareFolderJudge } from "../judge-folder.js";
import { failuresOf } from "./failures-of.js";
import { readFolderRules } from "./read-rules.js";
import { runGates } from "./run-gates.js";

const imports =
  'import assert from "node:assert/strict"; import fs from "node:fs"; import { before, describe, test } from "node:test";';
const tests = (...lines) => [imports, ...lines].join("\n");
const manifest = (script = "node --test") => ({ "package.json": { type: "module", scripts: { test: script } } });
const passing = { "test/a.test.js": tests('test("a", () => {});') };
const statuses = (run) => Object.fromEntries(run.tests.map(({ fullName, status }) => [fullName, status]));

async function run(files, options = {}) {
  const project = new ScratchProject(files);
  const rules = await readFolderRules(project.root);
  const runs = await runGates(project.root, rules, { root: project.root, sandbox: true, ...options });
  const { knownFailures } = rules;
  return {
    ...runs.at(-1),
    project,
    failures: failuresOf(runs, knownFailures),
    check: judgeGates({ runs, knownFailures }),
  };
}

describe("node:test", () => {
  test("reports each test with its suite and place, and a failure as a repair needs it", async () => {
    const result = await run({
      ...manifest("node --test --test-reporter=tap"),
      "src/half.js": "export function half(n) {\n  return n.value.x;\n}",
      "test/helper.js": "process.exit(0);",
      "test/empty.test.js": tests(),
      "test/a.test.js": tests(
        'import { half } from "../src/half.js";',
        'describe("sums", () => { test("right", () => {}); test.skip("later"); test.todo("one day"); });',
        'test("wrong", () => assert.equal(2 + 2, 5));',
        'test("outer", (t) => t.test("throws", () => half(1)));',
        'describe("hooked", () => { before(() => { throw new Error("no database"); }); test("waits", () => {}); });',
      ),
    });
    expect(statuses(result)).toEqual({
      "sums > right": "passed",
      "sums > later": "skipped",
      "sums > one day": "skipped",
      wrong: "failed",
      outer: "failed",
      "outer > throws": "failed",
      "hooked > waits": "failed",
    });
    expect(result.tests[0]).toMatchObject({ file: "test/a.test.js", line: 3, suite: ["sums"], name: "right" });
    const [wrong, throws, waits, ...rest] = result.failures;
    expect(wrong.output).toMatch(
      /^AssertionError: .*\n4 !== 5\nexpected: 5\nactual: 4\nat test\/a.test.js:4: test\("wrong".*$/,
    );
    expect(throws.files).toEqual(["test/a.test.js", "src/half.js"]);
    expect(throws.output).toContain("at src/half.js:2: return n.value.x;");
    expect(waits.output).toContain("no database");
    expect(rest).toEqual([]);
  });

  test("tells a broken test file from missing code and from code that exits", async () => {
    const { failures, project } = await run({
      ...manifest(),
      "src/exit.js": "process.exit(0);",
      "test/a.test.js": tests("test(;"),
      "test/b.test.js": tests('import "../src/absent.js";'),
      "test/c.test.js": tests('import "../src/exit.js";', 'test("c", () => {});'),
    });
    expect(failures.map(({ kind, files }) => [kind, files[0]])).toEqual([
      ["test_does_not_load", "test/a.test.js"],
      ["code", "test/b.test.js"],
      ["code", "test/c.test.js"],
    ]);
    expect(failures[1].output).toBe(
      "Error [ERR_MODULE_NOT_FOUND]: Cannot find module 'src/absent.js' imported from test/b.test.js",
    );
    expect(JSON.stringify(failures)).not.toContain(project.root);
  });

  test("a test that exits halfway fails the gate, and a forced exit at the end does not", async () => {
    const halfway = tests(
      'test("a", () => {});',
      'test("b", async () => { await new Promise((r) => setTimeout(r, 50)); process.exit(0); });',
    );
    expect((await run({ ...manifest(), "test/a.test.js": halfway })).check.status).toBe("FAIL");
    const lingers = tests('test("a", () => { setInterval(() => {}, 1000); });');
    expect((await run({ ...manifest("node --test --test-force-exit"), "test/a.test.js": lingers })).check.status).toBe(
      "PASS",
    );
  });

  test("runs only the files asked for, and nothing of ours reaches a test's own processes", async () => {
    const clean =
      "assert.doesNotMatch(JSON.stringify([process.execArgv, process.env]), /node-test-preload|NODE_OPTIONS/)";
    const files = { ...manifest(), ...passing, "test/b.test.js": tests(`test("b", () => ${clean});`) };
    const result = await run(files, { only: ["test/b.test.js"] });
    expect([statuses(result), result.check.status]).toEqual([{ b: "passed" }, "PASS"]);
  });

  test("an endless loop is stopped and named", async () => {
    const files = { ...manifest(), "specproof.yaml": "gateTimeoutSeconds: 5", "test/a.test.js": tests("for (;;);") };
    expect(await run(files)).toMatchObject({ outcome: "timed_out", failures: [{ files: ["test/a.test.js"] }] });
  });
});

describe.skipIf(spawnSync("python3", ["-m", "pytest", "--version"]).status !== 0)("pytest", () => {
  const files = {
    "pytest.ini": "[pytest]\naddopts = -x --tb=no",
    "shop.py": "def half(n):\n    return n / 0\n",
    "tests/test_a.py": "from shop import absent\n",
    "tests/test_b.py": [
      "import os, pytest, shop",
      "class TestSums:\n    def test_wrong(self):\n        assert 2 + 2 == 5",
      "def test_throws():\n    shop.half(1)",
      "@pytest.mark.parametrize('n', ['a::b'])\ndef test_alone(n):\n    assert 'PYTEST_PLUGINS' not in os.environ",
      "@pytest.mark.xfail\ndef test_later():\n    assert False",
    ].join("\n"),
    "tests/test_c.py": "def test_c():\n    pass",
  };

  test("reports each test, past a file that does not import, and leaves no cache", async () => {
    const result = await run(files);
    expect(statuses(result)).toEqual({
      "TestSums > test_wrong": "failed",
      test_throws: "failed",
      "test_alone[a::b]": "passed",
      test_later: "skipped",
      test_c: "passed",
    });
    expect(result.failures).toMatchObject([
      { kind: "code", files: ["tests/test_a.py", "shop.py"] },
      { output: "assert (2 + 2) == 5\nat tests/test_b.py:4: assert 2 + 2 == 5" },
      { files: ["tests/test_b.py", "shop.py"], output: expect.stringContaining("at shop.py:2: return n / 0") },
    ]);
    expect(result.project.exists(".pytest_cache")).toBe(false);
  });

  test("runs only the files asked for", async () => {
    const result = await run(files, { only: ["tests/test_c.py"] });
    expect([statuses(result), result.outcome]).toEqual([{ test_c: "passed" }, "passed"]);
  });

  test("a test that ends the process fails the gate", async () => {
    const exits = "import os\ndef test_a():\n    pass\ndef test_b():\n    os._exit(0)";
    expect((await run({ "test_a.py": exits })).check.status).toBe("FAIL");
  });
});

describe("gates_pass", () => {
  const flaky = tests(
    'test("flaky", () => { if (!fs.existsSync("ran")) { fs.writeFileSync("ran", ""); assert.fail(); } });',
  );
  const red = tests('test("red", () => assert.fail());');
  const junit = (xml) => ({
    "r.xml": xml,
    "specproof.yaml": "gates:\n  test: { command: cp r.xml out.xml, junit: out.xml }",
  });

  test.each([
    ["WARN", "no test gate", {}],
    ["WARN", "no per-test results", manifest("true")],
    ["WARN", "known failures: red", { ...manifest(), "test/b.test.js": red, "specproof.yaml": "knownFailures: [red]" }],
    [
      "WARN",
      "known not to load: test/b.js",
      { ...manifest(), ...passing, "test/b.js": "(", "specproof.yaml": "knownFailures: [test/b.js]" },
    ],
    ["WARN", "only on retry: flaky", { ...manifest(), "test/b.test.js": flaky }],
    ["FAIL", '"red" fails', { ...manifest("node --test a.js && node --test b.js"), "a.js": flaky, "b.js": red }],
    ["FAIL", "ran no test", manifest()],
    ["FAIL", "could not start", manifest("no-such-runner")],
    ["FAIL", "npm run lint failed", { ...passing, "package.json": { type: "module", scripts: { lint: "false" } } }],
    [
      "PASS",
      "1 passed, 1 skipped",
      junit('<testsuite><testcase name="1"/><testcase name="b"><skipped/></testcase></testsuite>'),
    ],
    [
      "FAIL",
      '"c > a" fails',
      junit('<testsuites><testsuite><testcase classname="c" name="a"><failure/></testcase></testsuite></testsuites>'),
    ],
  ])("is %s with the evidence: %s", async (status, evidence, files) => {
    expect((await run(files, { retry: true })).check).toMatchObject({
      status,
      evidence: expect.stringContaining(evidence),
    });
  });

  test("a retry leaves passing files alone", async () => {
    const counts = tests('test("a", () => fs.appendFileSync("runs", "x"));');
    const { project } = await run({ ...manifest(), "test/a.test.js": counts, "test/b.test.js": red }, { retry: true });
    expect(project.read("runs")).toBe("x");
  });

  test("a plan is judged by the gate from before it wrote, or by the one that it added", async () => {
    const verdictAfter = async (before, after) => {
      const project = new ScratchProject(before);
      const judge = await prepareFolderJudge(project.root, { sandbox: true });
      project.write(after);
      return (await judge()).verdict;
    };
    expect(await verdictAfter(manifest(), { ...manifest("echo ok"), "test/b.test.js": red })).toBe("FAIL");
    expect(await verdictAfter({}, { ...manifest(), ...passing })).toBe("PASS");
    expect(await verdictAfter(manifest(), { "a.js": "" })).toBe("DONE_WITH_CONCERNS");
  });
});
