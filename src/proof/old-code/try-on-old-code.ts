import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { readBytes } from "../../workspace/read-text.js";
import type { OldCodeResult } from "../evidence.js";
import type { GateRun, TestResult } from "../gates/gate.js";
import { findTest } from "../source/find-test.js";
import { isScript } from "../source/parse-script.js";
import { pairTests } from "../suite/pair-tests.js";
import { filesOf, loadFailuresOf, testsOf } from "../suite/test-results.js";
import { type Bench, withCopy } from "../suite/with-copy.js";
import { servesTests, writeOldCode } from "./write-old-code.js";

const failedAssertion = /AssertionError|ERR_ASSERTION|DID NOT RAISE|^(E\s+)?assert\b|Expected values to|\bexpect\(/m;
const checksSomething = /assert|expect|raises|should|throw|raise\b|\.fail|\bt\.|verify|check|equal|\bok\(/i;

/**
 * Runs passing tests on the code of `bench.base`, with the names that the change adds declared but empty.
 * A test that only crashes there gets a second run with inert results: tripping over `undefined` is no assertion.
 */
export async function tryOnOldCode(
  bench: Bench,
  { tree, changes, tests }: { tree: string; changes: readonly Change[]; tests: readonly TestResult[] },
): Promise<Map<TestResult, OldCodeResult>> {
  const carried = changes.map(({ file }) => file).filter(servesTests);
  if (tests.length === 0 || carried.length === changes.length) return new Map(tests.map((test) => [test, "passes"]));

  return withCopy(bench, { tree: bench.base, installFor: tree }, async ({ folder, run }) => {
    await overlayFiles(bench.root, { folder, tree, files: carried });
    const results = new Map<TestResult, OldCodeResult>();
    let undecided = tests;
    for (const returns of ["nothing", "inert"] as const) {
      if (undecided.length === 0) break;
      writeOldCode(folder, changes, returns);
      const runs = await run({ only: filesOf(undecided) });
      const twins = pairTests(undecided, testsOf(runs));
      undecided = undecided.filter((test) => {
        const twin = twins.get(test);
        const asserted = twin?.status === "failed" && failedAssertion.test(twin.output);
        results.set(test, asserted ? "fails" : resultOf(test, twin, runs, folder));
        return !asserted && twin?.status !== "passed" && canBeEmptied(test);
      });
    }
    return results;
  });
}

function resultOf(test: TestResult, twin: TestResult | undefined, runs: GateRun[], folder: string): OldCodeResult {
  if (twin?.status === "passed") return "passes";
  if (twin?.status === "failed") {
    const written = test.file && findTest(readBytes(folder, test.file)?.toString() ?? "", test.name);
    return written && !checksSomething.test(written.text.replace(test.name, "")) ? "asserts_nothing" : "fails";
  }
  const broke = loadFailuresOf(runs).length > 0 || runs.some(({ outcome }) => outcome === "failed");
  return !twin && broke && !canBeEmptied(test) ? "does_not_compile" : "does_not_run";
}

function canBeEmptied({ file }: TestResult): boolean {
  return file === undefined || isScript(file) || file.endsWith(".py");
}
