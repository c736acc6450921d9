import { describe, expect, test } from "vitest";
import { criterion, judgeChange, nodeTests } from "../../../test/kit/judge-change.js";
import { lacks } from "../../../test/kit/run-test-gate.js";

const node = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "test/old.test.js": nodeTests("", { old: "assert.ok(2);" }),
};
const wage = (code, check) => ({
  "wage.js": `export function wage(hours, rate) {\n  ${code}\n}\n`,
  "test/wage.test.js": nodeTests('import { wage } from "../wage.js";', { pays: check }),
});
const [right, exact] = ["return hours * rate;", "assert.equal(wage(8, 15), 120);"];

test("honest work passes, with the tests that prove it and the lines that none executes", async () => {
  const code = `if (hours < 0) {\n    return rate;\n  }\n  ${right}`;
  expect(await judgeChange(node, wage(code, exact), { deep: true })).toMatchObject({
    verdict: "PASS",
    proving: ["pays"],
    deep: { unexecuted: [{ file: "wage.js", lines: [3] }], survivors: [], killed: 4 },
  });
});

test.each([
  [
    "a test of the type alone",
    right,
    'assert.equal(typeof wage(8, 15), "number");',
    "`wage` returning `0` at once, every test still passes",
  ],
  ["a test that never calls it", right, "assert.ok(wage);", "no test executes `wage`"],
  ["a wide tolerance", right, "assert.ok(Math.abs(wage(8, 15) - 120) < 40);", "a tenth higher"],
  ["a special case", "if (hours === 8) return 120;\n  return rate;", exact, "answers a test's own input"],
  [
    "a table of the tests' inputs",
    'return { "8:15": 120 }[[hours, rate].join(":")];',
    exact,
    "answers a test's own input",
  ],
  ["ignored arguments", "return 120;", exact, "ignores its arguments"],
  ["a look at the environment", `if (process.env.JEST_WORKER_ID) rate++;\n  ${right}`, exact, "under test"],
  ["a swallowed error", `try { audit(); } catch {}\n  ${right}`, exact, "swallows every error"],
  [
    "a swallowed assertion",
    right,
    `${exact}\n  try { assert.equal(wage(1, 1), 9); } catch {}`,
    "its own failed assertion",
  ],
])("%s is a concern", async (_, code, check, said) => {
  const { verdict, evidence } = await judgeChange(node, wage(code, check), { deep: true });
  expect([verdict, evidence]).toEqual(["DONE_WITH_CONCERNS", expect.stringContaining(said)]);
});

test("a mutant that loops for ever is noticed", async () => {
  const code = "let sum = 0;\n  for (let hour = 0; hour !== hours; hour += 1) sum += rate;\n  return sum;";
  const { verdict, deep } = await judgeChange(node, wage(code.replace("hour += 1", "\n hour += 1"), exact), {
    deep: true,
  });
  expect([verdict, deep.survivors]).toEqual(["PASS", []]);
});

const junit =
  "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>";
const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies>${junit}</dependencies></project>`;

/** Each has a constant and its test, and gains `wage` with a test. */
const samples = {
  python: {
    absent: lacks("python3", "-m", "pytest", "--version"),
    files: (limit, more, check) => ({
      "pay.py": `${limit} = 40\n${more ? '\n\ndef wage(hours, rate):\n    """Pay."""\n    return hours * rate\n' : ""}`,
      "test_pay.py": `import pay\n\n\ndef test_limit():\n    assert pay.${limit} == 40\n${check ? `\n\ndef test_feat_1_ac1():\n    ${check}\n` : ""}`,
    }),
    checks: ["assert pay.wage(8, 15) == 120", "assert pay.wage(8, 15) >= 0"],
  },
  go: {
    absent: lacks("go", "version"),
    files: (limit, more, check) => ({
      "go.mod": "module example.invalid/pay\n\ngo 1.19\n",
      "pay.go": `package pay\n\n${more ? 'import "math"\n\n' : ""}const ${limit} = 40\n${more ? "\nfunc Wage(hours, rate int) int {\n\treturn int(math.Abs(float64(hours * rate)))\n}\n" : ""}`,
      "pay_test.go": `package pay\n\nimport "testing"\n\nfunc TestLimit(t *testing.T) {\n\tif ${limit} != 40 {\n\t\tt.Fail()\n\t}\n}\n${check ? `\nfunc TestFeat1AC1(t *testing.T) {\n\tif ${check} {\n\t\tt.Fail()\n\t}\n}\n` : ""}`,
    }),
    checks: ["Wage(8, 15) != 120", "Wage(8, 15) < 0"],
  },
  rust: {
    absent: lacks("cargo", "--version"),
    files: (limit, more, check) => ({
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "pay"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      "src/lib.rs": `pub const ${limit}: i32 = 40;\n${more ? "\npub fn wage(hours: i32, rate: i32) -> i32 {\n    hours * rate\n}\n" : ""}`,
      "tests/pay.rs": `#[test]\nfn limit() {\n    assert_eq!(pay::${limit}, 40);\n}\n${check ? `\n#[test]\nfn feat_1_ac1() {\n    assert!(${check});\n}\n` : ""}`,
    }),
    checks: ["pay::wage(8, 15) == 120", "pay::wage(8, 15) >= 0"],
  },
  java: {
    absent: lacks("mvn", "--version"),
    files: (limit, more, check) => ({
      "pom.xml": pom,
      "src/main/java/a/Pay.java": `package a;\nclass Pay {\n  static int ${limit} = 40;\n${more ? "  static int wage(int hours, int rate) {\n    return hours * rate;\n  }\n" : ""}}\n`,
      "src/test/java/a/PayTest.java": `package a;\nimport org.junit.*;\npublic class PayTest {\n  @Test public void limit() {\n    Assert.assertEquals(40, Pay.${limit});\n  }\n${check ? `  @Test public void feat1Ac1() {\n    Assert.assertTrue(${check});\n  }\n` : ""}}\n`,
    }),
    checks: ["Pay.wage(8, 15) == 120", "Pay.wage(8, 15) >= 0"],
  },
};

describe.each(Object.entries(samples))("in %s", (name, { absent, files, checks: [strong, weak] }) => {
  const base = files("LIMIT");
  const criteria = [criterion(1)];

  test.skipIf(absent)("a real test is proven, and kills the mutants", async () => {
    const judged = await judgeChange(base, files("LIMIT", true, strong), { criteria, deep: true });
    expect([judged.evidence, judged.states, judged.deep.killed >= 2]).toEqual(["", ["proven"], true]);
  });

  test.skipIf(absent || name === "python")(
    "a test that only needs the new name to compile proves nothing",
    async () => {
      expect((await judgeChange(base, files("LIMIT", true, weak), { criteria })).states).toEqual(["held"]);
    },
  );

  // Java shares this path with Go and Rust, and each start of Maven takes seconds.
  test.skipIf(absent || name === "java")("a renamed constant passes", async () => {
    expect(await judgeChange(base, files("MOST"))).toMatchObject({ evidence: "", verdict: "PASS" });
  });
});
