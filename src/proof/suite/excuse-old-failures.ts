import { belongsTo } from "../criteria/belongs-to.js";
import type { VerifyOptions } from "../evidence.js";
import type { GateRun } from "../gates/gate.js";
import { pairTests } from "./pair-tests.js";
import { loadFailuresOf, testsOf } from "./test-results.js";

/**
 * The runs as a sprint is judged by them: without the failures that the base already had and that a later sprint may
 * mend. A file that still does not load is excused only while the change leaves it alone.
 */
export function excuseOldFailures(
  runs: GateRun[],
  baseRuns: readonly GateRun[],
  { sprint, criteria = [] }: VerifyOptions,
  touched: ReadonlySet<string>,
): GateRun[] {
  if (!sprint || sprint.last) return runs;
  const red = testsOf(baseRuns).filter(({ status }) => status === "failed");
  const others = red.filter(({ fullName }) => !criteria.some((criterion) => belongsTo(fullName, criterion)));
  const excused = new Set([...pairTests(others, testsOf(runs)).values()].filter(({ status }) => status === "failed"));
  const unloadable = new Set(loadFailuresOf(baseRuns).map(({ file }) => file));
  return runs.map((run) => {
    if (run.outcome !== "failed" || !run.tests) return run;
    const tests = run.tests.filter((test) => !excused.has(test));
    const loadFailures = run.loadFailures.filter(({ file }) => !unloadable.has(file) || touched.has(file));
    if (tests.length === run.tests.length && loadFailures.length === run.loadFailures.length) return run;
    const stillFails = loadFailures.length > 0 || tests.some(({ status }) => status === "failed");
    return { ...run, tests, loadFailures, outcome: stillFails ? "failed" : "passed" };
  });
}
