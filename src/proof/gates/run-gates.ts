import { isKnownFailure } from "../suite/tests-named.js";
import type { GateRun, Rules, RunOptions, TestResult } from "./gate.js";
import { commandsOf } from "./map-commands.js";
import { runGate } from "./run-gate.js";

/** Runs every gate, also after one has failed, so that the tests always have their say. */
export async function runGates(folder: string, rules: Rules, options: RunOptions): Promise<GateRun[]> {
  const wanted = rules.gates.filter(({ name }) => options.only === undefined || name === "build" || name === "test");
  const runs: GateRun[] = [];
  for (const gate of wanted) {
    const run = await runGate(folder, gate, rules.timeoutSeconds, options);
    const judged = options.only === undefined ? run : judgeByTests(run);
    runs.push(options.retry ? await retryFailures(judged, folder, rules, options) : judged);
  }
  return runs;
}

/** Part of a suite can miss a coverage threshold, so its exit code says less than its tests do. */
function judgeByTests(run: GateRun): GateRun {
  const { outcome, tests = [], loadFailures } = run;
  const allHold = tests.length > 0 && loadFailures.length === 0 && tests.every(({ status }) => status !== "failed");
  return outcome === "failed" && allHold ? { ...run, outcome: "passed", implicated: [] } : run;
}

async function retryFailures(first: GateRun, folder: string, rules: Rules, options: RunOptions): Promise<GateRun> {
  const isNewFailure = (test: TestResult) => test.status === "failed" && !isKnownFailure(test, rules.knownFailures);
  const failed = first.tests?.filter(isNewFailure) ?? [];
  if (first.outcome !== "failed" || first.loadFailures.length > 0 || failed.length === 0) return first;

  const files = failed.flatMap(({ file }) => file ?? []);
  const only = files.length === failed.length ? [...new Set(files)] : options.only;
  const second = await runGate(folder, first.gate, rules.timeoutSeconds, { ...options, only });
  const passed = new Set(second.tests?.filter(({ status }) => status === "passed").map(keyOf));
  if (second.tests?.some(isNewFailure) || !failed.every((test) => passed.has(keyOf(test)))) return first;

  // In `a && b`, the failure in a kept b from running at all.
  const isChain = first.gate.packages !== undefined || commandsOf(first.gate.script).length > 1;
  const whole = isChain ? await runGate(folder, first.gate, rules.timeoutSeconds, options) : first;
  if (isChain && whole.tests?.some(isNewFailure)) return whole;
  const flaky = new Set(failed.map(keyOf));
  const tests = whole.tests?.map((test): TestResult => {
    return flaky.has(keyOf(test))
      ? { ...test, status: "passed", output: "", implicated: [], passedOnRetry: true }
      : test;
  });
  return isChain ? { ...whole, tests } : judgeByTests({ ...first, tests });
}

function keyOf({ file, fullName }: TestResult): string {
  return `${file}\0${fullName}`;
}
