import { error, Refusal } from "../formats/diagnostic.js";
import { failuresOf } from "./gates/failures-of.js";
import type { GateOptions } from "./gates/gate.js";
import { readRules } from "./gates/read-rules.js";
import { testCommandOf } from "./gates/suites.js";
import { nameIgnoredFiles } from "./name-ignored-files.js";
import { cachedRuns } from "./suite/cached-runs.js";
import { findUnloadedSuite } from "./suite/find-unloaded-suite.js";

export interface BaseReport {
  testCommand?: string;
  runner?: string;
  /** Tests that fail and test files that do not load, except for known failures. */
  failing: string[];
  /** The commands of gates that fail with no test to blame. */
  failingGates: string[];
  /** Whether something fails that `knownFailures` lists. */
  hasKnownFailures: boolean;
}

interface BaseOptions extends GateOptions {
  root: string;
  base: string;
  /** Report a suite of which nothing loads, rather than refuse it. */
  mayNotLoad?: boolean;
}

/** Runs the gates on a base, so that no model is paid for work that could not be judged. Failing tests are no bar. */
export async function checkBase(options: BaseOptions): Promise<BaseReport> {
  const rules = await readRules(options.root, options.base);
  const runs = await cachedRuns({ ...options, rules }, options.base, { trustFailures: false });
  const broken = runs.find(({ outcome }) => outcome === "missing" || outcome === "timed_out");
  if (broken) {
    const late = broken.outcome === "timed_out";
    const what = late ? `did not end within ${rules.timeoutSeconds} s` : "cannot run";
    const fix = late ? "raise gateTimeoutSeconds" : "install what it needs, or correct `gates` or `setup`";
    const message = `before any change, \`${broken.gate.command}\` ${what}:\n${broken.output.trim()}`;
    throw new Refusal(error("broken_environment", message, { fix: `${fix} in specproof.yaml, and commit that` }));
  }
  const unloaded = options.mayNotLoad ? undefined : findUnloadedSuite(runs, rules);
  if (unloaded !== undefined) await refuseUnloaded(options, unloaded);
  const gate = rules.gates.find(({ name }) => name === "test") ?? rules.firstTestGate;
  const failing: string[] = [];
  const failingGates: string[] = [];
  for (const run of runs) {
    for (const { kind, test, files } of failuresOf([run], rules.knownFailures)) {
      const name = test ?? (run.loadFailures.length > 0 ? files[0] : undefined);
      if (name !== undefined) failing.push(name);
      else if (kind !== "test_proves_nothing") failingGates.push(run.gate.command);
    }
  }
  const hasKnownFailures = failuresOf(runs).length > failuresOf(runs, rules.knownFailures).length;
  return { testCommand: testCommandOf(rules), runner: gate?.runner, failing, failingGates, hasKnownFailures };
}

async function refuseUnloaded({ root, base }: BaseOptions, output: string): Promise<never> {
  const [ignored] = await nameIgnoredFiles(root, base, [{ output }]);
  const fix = ignored
    ? `git ignores ${ignored.file}, and the copy did not get it: ${ignored.fix}`
    : "install or commit what they need, since they run in a copy of the last commit. If they are for code that is " +
      "yet to be written, run `specproof init --record-failures` and commit specproof.yaml";
  throw new Refusal(error("broken_environment", `before any change, none of the tests loads:\n${output}`, { fix }));
}
