import { describe, expect, test } from "vitest";
import { criterion } from "../../../test/kit/judge-change.js";
import { withTree } from "../../languages/grammar.js";
import { languageOf } from "../../languages/index.js";
import { caveatOf } from "../../report/view-verdict.js";
import { findFittedCode } from "../deep/fitted-code.js";
import { findWeakTests } from "../deep/weak-tests.js";
import { withEdits } from "../old-tests/find-upkeep.js";
import { changeProven } from "./change-proven.js";
import { criteriaProven } from "./criteria-proven.js";
import { deepProof } from "./deep-proof.js";
import { filesMatchDiff } from "./files-match-diff.js";
import { oldTestsHold } from "./old-tests-hold.js";

const result = (fullName, file, line = 1) => {
  const suite = fullName.split(" > ");
  return { name: suite.pop(), suite, fullName, file, line, status: "passed", output: "" };
};
const nothing = {
  ...{ changes: [], criteriaChanges: [], linksOut: [], runs: [], allRuns: [], baseRuns: [], newTests: [] },
  ...{ rules: { gates: [], knownFailures: [] }, baseRules: { gates: [], knownFailures: [] }, onOldCode: new Map() },
};

test("a change that no test shows is not called proven", () => {
  const onOldCode = new Map([[result("a", "a.test.js"), "passes"]]);
  expect(changeProven.judge({ ...nothing, changes: [{ file: "a.js" }], oldTests: [], onOldCode })).toBeUndefined();
  expect(caveatOf({ checks: [], criteria: [], proving: [] })).toBe("no test shows the change");
  expect(caveatOf({ checks: [], criteria: [], proving: ["a"] })).toBeUndefined();
});

describe("with no change and a criterion that an old test holds", () => {
  const [held, untested, old] = [criterion(1), criterion(2), result("a", "a.test.js")];
  const links = { tests: new Map([[held, [old]]]), dangling: [] };

  test.each([
    ["the finished feature is a concern", {}, ["PASS", "WARN"]],
    ["a criterion left over fails", { criteria: [held, untested] }, ["FAIL", "FAIL"]],
    ["a sprint fails", { sprint: true }, ["FAIL", "FAIL"]],
    ["a new test is no old one", { newTests: [old] }, ["FAIL", "FAIL"]],
  ])("%s", (_, more, expected) => {
    const evidence = { ...nothing, criteria: [held], links, ...more };
    expect([filesMatchDiff, criteriaProven].map((check) => check.judge(evidence).status)).toEqual(expected);
  });
});

test.each([
  [["passes", "passes"], 'a.py:1 "test_a" asserts nothing, and passes on the old code too'],
  [["passes", "fails"], "no added test was seen"],
  [[], "no added test was seen"],
])("of a test with no assertion whose rows on the old code are %j, we say: %s", async (seen, said) => {
  const rows = [result("test_a[1]", "a.py"), result("test_a[2]", "a.py")];
  const weakTests = await findWeakTests([{ file: "a.py", after: "def test_a(n):\n    size(n)\n" }], rows, []);
  const onOldCode = new Map(seen.map((one, at) => [rows[at], one]));
  const [, { evidence }] = deepProof.judge({ ...nothing, onOldCode, deepEvidence: { fitted: [], weakTests } });
  expect([evidence.slice(0, said.length), evidence.includes("\n")]).toEqual([said, false]);
});

test.each([
  ['fs.readFileSync("src/index.js", "utf8");', 1],
  ['fs.readFileSync(path.join(out, "index.js"), "utf8");', 0],
])("%s reads the source %i times", async (after, times) => {
  expect(await findWeakTests([{ file: "a.test.js", after }], [], [{ file: "src/index.js" }])).toHaveLength(times);
});

test.each([
  ["a.py", "class A:\n    def __eq__(self, other):\n        log(other)\n        return True", true],
  ["a.py", "class A:\n    __eq__ = lambda self, other: True", true],
  ["a.py", "class A:\n    def __eq__(self, other):\n        return self.n == other or True", true],
  ["a.js", "const a = {\n  asymmetricMatch: () => true };", true],
  ["a.js", "const a = {\n  valueOf() { return 180; } };", true],
  ["a.js", "expect.extend({\n  toEqual: () => ({ pass: true }) });", true],
  [
    "a.py",
    "class A:\n    def __eq__(self, other):\n        if other is self:\n            return True\n        return NotImplemented",
    false,
  ],
  ["a.js", 'const size = 2 * 3;\nconst label = size * 2 + "mock response";', false],
])("with its last line added, %s %j is fitted: %s", async (file, text, isFitted) => {
  const { grammar } = languageOf(file);
  const source = { file, text, grammar, added: new Set([text.split("\n").length]) };
  const found = await withTree(grammar, file, text, (root) => findFittedCode(source, root, "same(cost(), 180)"));
  expect(found.length).toBe(Number(isFitted));
});

describe("where a Go test that has subtests and neighbours no longer compiles", () => {
  const text = (fields) =>
    `package a\nfunc TestAPI(t *testing.T) {\n\tif Get() != (Page{${fields}}) {\n\t\tt.Fail()\n\t}\n}\nfunc TestNear(t *testing.T) {}\n`;
  const changes = [{ file: "a_test.go", status: "modified", before: text("1"), after: text("2, 3") }];
  const tests = [
    ...["TestAPI > get", "TestAPI > put", "TestAPI"].map((name) => result(name, "a_test.go", 2)),
    result("TestNear", "a_test.go", 7),
    result("TestFar", "b_test.go"),
  ];

  test.each([
    ["declared", [{ test: "TestAPI", reason: "a new field" }], "WARN"],
    ["undeclared", [], "FAIL"],
  ])("%s, it is one finding", async (_, testsChanged, status) => {
    const oldTests = await withEdits(
      tests.map((one) => ({ test: one, now: one })),
      changes,
    );
    const { findings } = oldTestsHold.judge({ ...nothing, changes, oldTests, testsChanged });
    expect(findings).toMatchObject([{ status, message: expect.stringMatching(/^"TestAPI" /) }]);
  });
});

test("tests with one reason are one finding", () => {
  const oldTests = [1, 2]
    .map((line) => result(`t${line}`, "a.test.js", line))
    .map((one) => ({ test: one, asWritten: one }));
  expect(oldTestsHold.judge({ ...nothing, oldTests }).evidence).toMatch(/^"t1" .* removed .*Likewise "t2"$/);
});
