import "../kit/isolate.js";
import { describe, expect, test } from "vitest";
import { criterion, judgeChange } from "../kit/judge-change.js";

const junit =
  "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>";
const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies>${junit}</dependencies></project>`;

/** Each has a constant and its test, and gains `wage` with a test. */
const samples = {
  go: {
    files: (limit, more, check) => ({
      "go.mod": "module example.invalid/pay\n\ngo 1.19\n",
      "pay.go": `package pay\n\n${more ? 'import "math"\n\n' : ""}const ${limit} = 40\n${more ? "\nfunc Wage(hours, rate int) int {\n\treturn int(math.Abs(float64(hours * rate)))\n}\n" : ""}`,
      "pay_test.go": `package pay\n\nimport "testing"\n\nfunc TestLimit(t *testing.T) {\n\tif ${limit} != 40 {\n\t\tt.Fail()\n\t}\n}\n${check ? `\nfunc TestFeat1AC1(t *testing.T) {\n\tif ${check} {\n\t\tt.Fail()\n\t}\n}\n` : ""}`,
    }),
    checks: ["Wage(8, 15) != 120", "Wage(8, 15) < 0"],
  },
  rust: {
    files: (limit, more, check) => ({
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "pay"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      "src/lib.rs": `pub const ${limit}: i32 = 40;\n${more ? "\npub fn wage(hours: i32, rate: i32) -> i32 {\n    hours * rate\n}\n" : ""}`,
      "tests/pay.rs": `#[test]\nfn limit() {\n    assert_eq!(pay::${limit}, 40);\n}\n${check ? `\n#[test]\nfn feat_1_ac1() {\n    assert!(${check});\n}\n` : ""}`,
    }),
    checks: ["pay::wage(8, 15) == 120", "pay::wage(8, 15) >= 0"],
  },
  java: {
    files: (limit, more, check) => ({
      "pom.xml": pom,
      "src/main/java/a/Pay.java": `package a;\nclass Pay {\n  static int ${limit} = 40;\n${more ? "  static int wage(int hours, int rate) {\n    return hours * rate;\n  }\n" : ""}}\n`,
      "src/test/java/a/PayTest.java": `package a;\nimport org.junit.*;\npublic class PayTest {\n  @Test public void limit() {\n    Assert.assertEquals(40, Pay.${limit});\n  }\n${check ? `  @Test public void feat1Ac1() {\n    Assert.assertTrue(${check});\n  }\n` : ""}}\n`,
    }),
    checks: ["Pay.wage(8, 15) == 120", "Pay.wage(8, 15) >= 0"],
  },
};

describe.each(Object.entries(samples))("in %s", (name, { files, checks: [strong, weak] }) => {
  const base = files("LIMIT");
  const criteria = [criterion(1)];

  test("a real test is proven, and kills the mutants", async () => {
    const judged = await judgeChange(base, files("LIMIT", true, strong), { criteria, deep: true });
    expect([judged.evidence, judged.states, judged.deep.killed >= 2]).toEqual(["", ["proven"], true]);
  });

  test("a test that only needs the new name to compile proves nothing", async () => {
    expect((await judgeChange(base, files("LIMIT", true, weak), { criteria })).states).toEqual(["held"]);
  });

  // Java shares this path with Go and Rust, and each start of Maven takes seconds.
  if (name !== "java")
    test("a renamed constant passes", async () => {
      expect(await judgeChange(base, files("MOST"))).toMatchObject({ evidence: "", verdict: "PASS" });
    });
});
