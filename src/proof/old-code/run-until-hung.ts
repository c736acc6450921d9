import type { TestResult } from "../../runners/runner.js";
import { filesOf, type GateRun, testRunOf, testsOf } from "../gates/gate.js";
import { pairTests } from "../suite/pair-tests.js";
import type { TestCopy } from "../suite/with-copy.js";

/** A test gets this many times what it took on the change, and some seconds for a machine that has got busier. */
const [patience, graceSeconds] = [3, 4];

/**
 * Runs the files of these tests in a few times what they took `onChange`. One that hangs keeps the rest from running,
 * so each with no result is then run alone. One that hangs there too comes back as failed.
 */
export async function runUntilHung(
  { run }: TestCopy,
  tests: readonly TestResult[],
  onChange: readonly GateRun[],
): Promise<GateRun[]> {
  const only = filesOf(tests);
  const neighbours = testsOf(onChange).filter(({ file }) => only?.includes(file ?? "") ?? true);
  const runs = await run({ only, suiteSeconds: secondsFor(neighbours, onChange) });
  if (only === undefined || testRunOf(runs)?.outcome !== "timed_out") return runs;

  const ended = pairTests(tests, testsOf(runs));
  for (const test of tests.filter((one) => !ended.has(one))) {
    const alone = await run({ tests: [test], suiteSeconds: secondsFor([test], onChange) + graceSeconds });
    const result = testRunOf(alone);
    const hung: TestResult = { ...test, status: "failed", output: "it does not end", hung: true };
    const twin = pairTests([test], testsOf(alone)).get(test) ?? (result?.outcome === "timed_out" ? hung : undefined);
    if (result && twin) runs.push({ ...result, tests: [twin] });
  }
  return runs;
}

/** What is no test's own time is the runner's start. Where tests run side by side, that cannot be told. */
function secondsFor(tests: readonly TestResult[], onChange: readonly GateRun[]): number {
  const sum = (some: readonly TestResult[]): number =>
    some.reduce((all, { milliseconds = 0 }) => all + milliseconds, 0);
  const whole = testRunOf(onChange)?.milliseconds ?? 0;
  const start = whole - sum(testsOf(onChange));
  return graceSeconds + Math.ceil((patience * (start > 0 ? start + sum(tests) : whole)) / 1000);
}
