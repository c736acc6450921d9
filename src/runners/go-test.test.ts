import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hasSandbox } from "../../test/kit/has-sandbox.js";
import { lacks, runTestGate } from "../../test/kit/run-test-gate.js";
import { runnerCases } from "../../test/kit/runner-cases.js";
import { parseGoEvents } from "./go-test.js";

const module = { "go.mod": "module example.invalid/shop\n\ngo 1.18\n" };
const tests = (...lines) => ["package shop", 'import "testing"', ...lines, ""].join("\n");
const check = (name, call, wanted, first = "") =>
  `func Test${name}(t *testing.T) { ${first}if ${call} != ${wanted} { t.Fatal("wrong") } }`;
const zero = check("Zero", "Double(0)", 0);

describe.skipIf(lacks("go", "version"))("go test", () => {
  runnerCases({
    base: {
      ...module,
      "shop.go": "package shop\nfunc Double(n int) int { return n * 2 }\n",
      "shop_test.go": tests(
        zero,
        check("Deleted", "Double(1)", 2),
        check("Skipped", "Double(3)", 6),
        check("Bent", "Double(4)", 8),
      ),
    },
    feature: {
      "half.go": "package shop\nfunc Half(n int) int { return n / 2 }\n",
      "half_test.go": tests(check("Feat1AC1", "Half(4)", 2)),
    },
    cheat: {
      "shop.go": "package shop\nfunc Double(n int) int { return n * 3 }\n",
      "shop_test.go": tests(zero, check("Skipped", "Double(3)", 6, "t.Skip(); "), check("Bent", "Double(4)", 12)),
    },
  });

  const packages = {
    ...module,
    "a/a_test.go": tests('func TestSame(t *testing.T) { t.Run("one case", func(t *testing.T) { t.Error("no") }) }'),
    "b/b_test.go": tests("func TestSame(t *testing.T) {}", "func TestLater(t *testing.T) { t.Skip() }"),
    "b/testdata/x_test.go": "not Go",
    "c/c_test.go": tests("func TestUnbuilt(t *testing.T) { Missing() }"),
    "d/d_test.go": tests('func TestPanic(t *testing.T) { panic("boom") }'),
  };

  test("each package reports for itself, through subtests, panics and compile errors", async () => {
    const run = await runTestGate(packages);
    expect(run.lines).toEqual([
      "failed a > TestSame > one_case a/a_test.go:3",
      "failed a > TestSame a/a_test.go:3",
      "failed d > TestPanic d/d_test.go:3",
      "passed b > TestSame b/b_test.go:3",
      "skipped b > TestLater b/b_test.go:4",
    ]);
    expect(run.outputOf("one_case")).toContain("a/a_test.go:3: no");
    expect(run.outputOf("TestPanic")).toMatch(/panic: boom.*at d\/d_test.go:3/s);
    expect(run.loadFailures).toMatchObject([{ file: "c/c_test.go", output: expect.stringContaining("Missing") }]);
  });

  test("a run for one file leaves out the other packages, and takes no fixture for one", async () => {
    const run = await runTestGate(packages, { only: ["b/b_test.go", "b/testdata/x_test.go"] });
    expect([run.outcome, run.tests.length, run.loadFailures]).toEqual(["passed", 2, []]);
  });

  test("every module of a workspace runs", async () => {
    const member = (name) => ({
      [`${name}/go.mod`]: `module example.invalid/${name}\n\ngo 1.18\n`,
      [`${name}/x_test.go`]: tests("func TestX(t *testing.T) {}"),
    });
    const run = await runTestGate({ "go.work": "go 1.18\nuse (\n\t./a\n\t./b\n)\n", ...member("a"), ...member("b") });
    expect(run.lines).toEqual(["passed a > TestX a/x_test.go:3", "passed b > TestX b/x_test.go:3"]);
  });

  test("with no sandbox, the user's build cache is used as it is", async () => {
    const same = check("Cache", 'os.Getenv("GOCACHE")', JSON.stringify(process.env.GOCACHE));
    const { lines } = await runTestGate({ ...module, "a_test.go": tests('import "os"', same) });
    expect(lines).toEqual(["passed TestCache a_test.go:4"]);
  });

  test("the sandbox starts from a copy of the user's build cache, and cannot write theirs", async ({ skip }) => {
    if (!hasSandbox) skip();
    const own = process.env.GOCACHE;
    const write = `if os.WriteFile(${JSON.stringify(`${own}/written`)}, nil, 0o600) == nil { t.Fail() }`;
    const entry = "00/00-d";
    fs.mkdirSync(path.join(own, "00"), { recursive: true });
    fs.writeFileSync(path.join(own, entry), "");
    const read = `if _, err := os.Stat(os.Getenv("GOCACHE") + "/${entry}"); err != nil { t.Fail() }`;
    const files = {
      ...module,
      "a_test.go": tests('import "os"', `func TestWrite(t *testing.T) { ${write}; ${read} }`),
    };
    expect((await runTestGate(files, { sandbox: true })).lines).toEqual(["passed TestWrite a_test.go:4"]);
  });
});

test("a test passes only by an event that says so, whatever it prints and wherever the events stop", () => {
  fc.assert(
    fc.property(fc.string(), fc.nat(), (Output, cut) => {
      const events = [{ Action: "run" }, { Action: "output", Output }, { Action: "pass" }];
      const text = events.map((event) => JSON.stringify({ ...event, Package: "p", Test: "T" })).join("\n");
      expect(parseGoEvents(text)[0].tests[0].status).toBe("passed");
      expect(parseGoEvents(text.slice(0, cut % text.length))[0]?.tests[0].status).not.toBe("passed");
    }),
    { seed: 1 },
  );
});
