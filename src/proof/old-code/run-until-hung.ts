import type { TestResult } from "../../runners/runner.js";
import { filesOf, type GateRun, isFailedAssertion, testRunOf, testsOf } from "../gates/gate.js";
import { pairTests } from "../suite/pair-tests.js";
import type { TestCopy } from "../suite/with-copy.js";

/** A test gets this many times what it took on the change, and some seconds for a machine that has got busier. */
const [patience, graceSeconds] = [3, 4];

/**
 * Runs the files of these tests in a few times what they took `onChange`. One that hangs keeps the rest from running,
 * so those with no result are then run by name: one alone, and ever more at once while none hangs. One that hangs alone
 * comes back as failed.
 */
export async function runUntilHung(
  { run }: TestCopy,
  tests: readonly TestResult[],
  onChange: readonly GateRun[],
): Promise<GateRun[]> {
  const only = filesOf(tests);
  const first = await run({ only, suiteSeconds: secondsForFiles(tests, onChange) });
  if (only === undefined || testRunOf(first)?.outcome !== "timed_out") return first;

  const runs = first.map((one) => withoutCutOff(one));
  const ended = pairTests(tests, testsOf(runs));
  let open = tests.filter((test) => !ended.has(test));
  for (let size = 1; open.length > 0; ) {
    const some = open.slice(0, size);
    const ran = await run({ tests: some, suiteSeconds: secondsFor(some, onChange) + graceSeconds });
    const result = testRunOf(ran);
    const hasHung = result?.outcome === "timed_out";
    const isAlone = some.length === 1;
    const twins = pairTests(some, testsOf(ran.map((one) => withoutCutOff(one, isAlone))));
    const unended = hasHung ? some.filter((test) => !twins.has(test)) : [];
    if (result) runs.push({ ...result, tests: [...twins.values(), ...(isAlone ? unended.map(asHung) : [])] });
    open = [...(isAlone ? [] : unended), ...open.slice(size)];
    size = hasHung ? 1 : size * 4;
  }
  return runs;
}

const asHung = (test: TestResult): TestResult => ({ ...test, status: "failed", output: "it does not end", hung: true });

/** Go calls every test failed that had begun when its run was stopped, also one that only waited for its turn. */
function withoutCutOff(run: GateRun, isAlone = false): GateRun {
  if (run.outcome !== "timed_out") return run;
  const hasEnded = (test: TestResult): boolean =>
    test.status !== "failed" || (isAlone ? test.output !== "" : isFailedAssertion(test));
  return { ...run, tests: run.tests?.filter(hasEnded) };
}

/** The time that each of these browser tests may take. It outlasts the 5 s for which an assertion waits. */
export function secondsForBrowserTest(tests: readonly TestResult[]): number {
  const longest = Math.max(0, ...tests.map(({ through, milliseconds = 0 }) => (through ? milliseconds : 0)));
  return 2 * graceSeconds + Math.ceil((2 * longest) / 1000);
}

/** The time that the whole files of these tests may take. */
export function secondsForFiles(tests: readonly TestResult[], onChange: readonly GateRun[]): number {
  const files = filesOf(tests);
  return secondsFor(
    testsOf(onChange).filter(({ file }) => files?.includes(file ?? "") ?? true),
    onChange,
  );
}

/** What is no test's own time is the runner's start. Where tests run side by side, that cannot be told. */
function secondsFor(tests: readonly TestResult[], onChange: readonly GateRun[]): number {
  const sum = (some: readonly TestResult[]): number =>
    some.reduce((all, { milliseconds = 0 }) => all + milliseconds, 0);
  const whole = testRunOf(onChange)?.milliseconds ?? 0;
  const start = whole - sum(testsOf(onChange));
  return graceSeconds + Math.ceil((patience * (start > 0 ? start + sum(tests) : whole)) / 1000);
}
