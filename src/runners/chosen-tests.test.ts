import { describe, expect, test } from "vitest";
import { lacks } from "../../test/kit/run-test-gate.js";
import { type Files, ScratchProject } from "../../test/kit/scratch-project.js";
import { lendPackages } from "../../test/kit/script-sample.js";
import { readFolderRules } from "../proof/gates/read-rules.js";
import { runGates } from "../proof/gates/run-gates.js";
import type { TestResult } from "./runner.js";

/** Four tests: one that is left out, and the three that are chosen. */
interface Sample {
  files: Files;
  file: string;
  suite: string[];
  names: [good: string, bad: string, late: string];
  absent?: boolean;
}

const script = (test: string, preamble = ""): Sample => ({
  files: {
    "package.json": { scripts: { test } },
    "test/a.test.js": `${preamble}
it("left", () => {});
describe("cart", () => {
  it("it's $1 (net)", () => {});
  it("bad", () => { throw new Error("no"); });
  it("late", () => new Promise((resolve) => setTimeout(resolve, 300)));
});`,
  },
  file: "test/a.test.js",
  suite: ["cart"],
  names: ["it's $1 (net)", "bad", "late"],
});
const python = (head: string): Sample => ({
  files: {
    "test_a.py": `${head}
    def test_0_left(self): pass
    def test_1_good(self): pass
    def test_2_bad(self): assert False
    def test_3_late(self): pass
`,
  },
  file: "test_a.py",
  suite: ["TestCart"],
  names: ["test_1_good", "test_2_bad", "test_3_late"],
});
const samples: Record<string, Sample> = {
  node: script("node --test", 'const { describe, it } = require("node:test");'),
  vitest: script("vitest --globals"),
  jest: script("jest"),
  mocha: script("mocha"),
  unittest: { ...python("import unittest\nclass TestCart(unittest.TestCase):"), absent: lacks("python3", "--version") },
  pytest: { ...python("class TestCart:"), absent: lacks("python3", "-m", "pytest", "--version") },
  go: {
    files: {
      "go.mod": "module example.invalid/shop\n\ngo 1.18\n",
      "cart/a_test.go": `package cart
import "testing"
func TestGoodLeft(t *testing.T) {}
func TestGood(t *testing.T) {}
func TestBad(t *testing.T) { t.Fail() }
func TestLate(t *testing.T) {}
`,
    },
    file: "cart/a_test.go",
    suite: ["cart"],
    names: ["TestGood", "TestBad", "TestLate"],
    absent: lacks("go", "version"),
  },
};

describe.each(Object.entries(samples))("%s", (runner, { files, file, suite, names, absent }) => {
  test.skipIf(absent)("runs only the chosen tests, times them, and stops at a failure", async () => {
    const project = new ScratchProject(files);
    if (/vitest|jest|mocha/.test(runner)) lendPackages(project, { [runner]: runner });
    const { root } = project;
    const tests = names.map(
      (name): TestResult => ({
        file,
        suite,
        name,
        fullName: [...suite, name].join(" > "),
        status: "passed",
        output: "",
      }),
    );
    const started = Date.now();
    const options = { root, sandbox: false, tests, stopsAtFailure: true };
    const run = (await runGates(root, await readFolderRules(root), options)).at(-1);
    const ran = run?.tests?.filter(({ status }) => status !== "skipped") ?? [];
    // Jest stops only between files.
    expect(ran.map(({ name }) => name)).toEqual(runner === "jest" ? names : names.slice(0, 2));
    expect(run?.tests?.filter(({ name }) => /left/i.test(name))).toEqual([]);
    expect(run?.loadFailures).toEqual([]);
    const [from = 0, to = 0] = ran[0]?.during ?? [];
    expect(started <= from && from <= to && to <= Date.now()).toBe(true);
  });
});
