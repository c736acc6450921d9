import type { OldCodeResult } from "../../formats/verdict.js";
import { isTestFile } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import { type GateRun, loadFailuresOf, testsOf } from "../gates/gate.js";
import { pairTests } from "../suite/pair-tests.js";
import type { CopySetting, TestCopy } from "../suite/with-copy.js";
import { type OldCode, withOldCopy } from "./old-copy.js";
import { secondsForBrowserTest, secondsForFiles } from "./run-until-hung.js";

interface PageTrial extends OldCode {
  /** Tests that drive the running application, and pass on the change. */
  tests: readonly TestResult[];
  onChange: readonly GateRun[];
  onTwin?(test: TestResult, twin: TestResult): void;
}

const reachedNoServer = /ERR_CONNECTION_REFUSED|NS_ERROR_CONNECTION_REFUSED|ECONNREFUSED|Could not connect to/;
/** For the browser that is started anew after each failure. */
const restartSeconds = 5;

/**
 * Runs browser tests against the old application as it was. Empty names, or the change's unit tests, would only keep
 * its build from passing. So names are declared only for a test that does not load without them.
 */
export async function tryOnOldPages(setting: CopySetting, trial: PageTrial): Promise<Map<TestResult, OldCodeResult>> {
  const { tests, onChange } = trial;
  const results = new Map<TestResult, OldCodeResult>();
  if (tests.length === 0) return results;
  const own = new Set(tests.map(({ file }) => file));
  const others = new Set(testsOf(onChange).flatMap(({ file, through }) => (through || own.has(file) ? [] : file)));
  const changes = trial.changes.filter(({ file }) => !(others.has(file) && isTestFile(file)));

  return withOldCopy(setting, { ...trial, changes }, async (copy, fill) => {
    let isFilled = false;
    // In a serial group, a failure keeps the tests after it from running.
    for (let open = tests; open.length > 0; ) {
      const runs = await runWithLimits(copy, open, onChange);
      const twins = pairTests(open, testsOf(runs));
      for (const [test, twin] of twins) trial.onTwin?.(test, twin);
      const isUnloaded = loadFailuresOf(runs).length > 0;
      // A server may well start with no pages to serve, and then any test fails.
      const isUnbuilt = runs.some(({ gate, outcome }) => gate.name === "build" && outcome !== "passed");
      for (const test of open)
        results.set(test, isUnloaded && !twins.has(test) ? "does_not_run" : resultOf(test, twins.get(test), isUnbuilt));
      const left = open.filter((test) => results.get(test) === "does_not_run");
      if (isUnloaded && !isFilled) {
        await fill("nothing");
        isFilled = true;
      } else if (left.length === open.length) break;
      open = left;
    }
    return results;
  });
}

function runWithLimits({ run }: TestCopy, tests: readonly TestResult[], onChange: readonly GateRun[]) {
  const testSeconds = secondsForBrowserTest(tests);
  const suiteSeconds = secondsForFiles(tests, onChange) + tests.length * (testSeconds + restartSeconds);
  return run({ tests, testSeconds, suiteSeconds });
}

/** A test that never came to the application says nothing of it. */
function resultOf(test: TestResult, twin: TestResult | undefined, isUnbuilt: boolean): OldCodeResult {
  if (twin === undefined) return "does_not_start";
  if (twin.status !== "failed") return twin.status === "passed" ? "passes" : "does_not_run";
  const cameShort = twin.through === undefined || (test.through === "page" && /browserType\.launch/i.test(twin.output));
  return isUnbuilt || cameShort || reachedNoServer.test(twin.output) ? "does_not_start" : "fails";
}
