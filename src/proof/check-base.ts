import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { listSome } from "../formats/figures.js";
import { briefOutput } from "../runners/explain-failure.js";
import { failuresOf } from "./gates/failures-of.js";
import {
  type GateOptions,
  type GateRun,
  type GateSummary,
  isStuckBrowserSuite,
  type Rules,
  suiteRunsOf,
  summariseGate,
  testsOf,
} from "./gates/gate.js";
import { testCommandOf } from "./gates/suites.js";
import { nameIgnoredFiles } from "./name-ignored-files.js";
import { findUnloadedSuite } from "./suite/find-unloaded-suite.js";
import { observeBase } from "./suite/observe-base.js";

interface BaseReport {
  testCommand?: string;
  runner?: string;
  gates: GateSummary[];
  /** Tests that fail and test files that do not load, except for known failures. */
  failing: { name: string; output: string }[];
  /** The gates that fail with no test to blame, by their commands. */
  failingGates: { name: string; output: string }[];
  /** Browser suites in which no test passes, beside suites that work. They count as none while that lasts. */
  stuck?: { name: string; output: string }[];
  /** Whether something fails that `knownFailures` lists. */
  hasKnownFailures: boolean;
}

interface BaseOptions extends GateOptions {
  root: string;
  base: string;
  /** Report a suite of which nothing loads, rather than refuse it. */
  mayNotLoad?: boolean;
  /** Take nothing from the cache, which does not know of the user's settings files or of this machine's programs. */
  afresh?: boolean;
}

const workItOut = "`specproof init --model NAME` has a model work out what is missing";

/** Runs the gates on a base, so that no model is paid for work that could not be judged. Failing tests are no bar. */
export async function checkBase(options: BaseOptions): Promise<BaseReport> {
  const lookup = { trustFailures: false, installFor: options.afresh ? options.base : undefined };
  const { written: rules, runs: all, guesses } = await observeBase(options, options.base, lookup);
  const others = all.filter((run) => !isStuckBrowserSuite(run));
  const runs = testsOf(others).length > 0 ? others : all;
  const broken = runs.find(({ outcome }) => outcome === "missing" || outcome === "timed_out");
  if (broken) {
    const late = broken.outcome === "timed_out";
    const what = late ? `did not end within ${rules.timeoutSeconds} s` : "cannot run";
    const fix = late ? "raise gateTimeoutSeconds" : "install what it needs, or correct `gates` or `setup`";
    const message = `before any change, \`${broken.gate.command}\` ${what}:\n${broken.output.trim()}`;
    throw new Refusal(error("broken_environment", message, { fix: `${fix} in specproof.yaml, and commit that` }));
  }
  refuseLackOfService(all, rules);
  const earlier = [...runs.filter(({ gate, outcome }) => gate.name === "build" && outcome === "failed"), ...guesses];
  if (!options.mayNotLoad) for (const run of suiteRunsOf(runs)) await refuseUnstarted(options, run, earlier, rules);

  const gate = rules.gates.find(({ name }) => name === "test") ?? rules.firstTestGate;
  const failing: BaseReport["failing"] = [];
  const failingGates: BaseReport["failingGates"] = [];
  for (const run of runs) {
    for (const { kind, test, files, output } of failuresOf([run], rules.knownFailures)) {
      const name = test ?? (run.loadFailures.length > 0 ? files[0] : undefined);
      if (name !== undefined) failing.push({ name, output });
      else if (kind !== "test_proves_nothing")
        failingGates.push({ name: run.gate.command, output: briefOutput(run.output) });
    }
  }
  const hasKnownFailures = failuresOf(runs).length > failuresOf(runs, rules.knownFailures).length;
  const gates = all.map(summariseGate);
  const stuck = all
    .filter((run) => !runs.includes(run))
    .map((run) => ({ name: run.gate.command, output: failuresOf([run])[0]?.output ?? "" }));
  return {
    testCommand: testCommandOf(rules),
    runner: gate?.runner,
    gates,
    failing,
    failingGates,
    hasKnownFailures,
    ...(stuck.length > 0 && { stuck }),
  };
}

/** What already fails, each with its own words. */
export function warnOfFailures({ failing, failingGates, stuck = [] }: BaseReport): Diagnostic[] {
  const ofGates = failingGates.map(({ name, output }) => {
    const message = `\`${name}\` already fails, so no sprint can land unless it mends that:\n${output}`;
    return warning("base_gate_fails", message, { fix: "mend it, or change `gates` in specproof.yaml, and commit" });
  });
  for (const { name, output } of stuck) {
    const message = `\`${name}\` passes no test, so no criterion can be proven in a browser:\n${output}`;
    ofGates.push(
      warning("base_gate_fails", message, { fix: "have Playwright's `webServer` start all that its tests need" }),
    );
  }
  const [first] = failing;
  if (first === undefined) return ofGates;
  const message = `these tests already fail: ${listSome(failing.map(({ name }) => name))}\n${first.output}`;
  const fix = "a run fails unless a sprint mends them; `specproof init --record-failures` lists them as knownFailures";
  return [...ofGates, warning("base_tests_fail", message, { fix })];
}

/** Tests of the base that fail without a server that this machine lacks say nothing about any change. */
export function refuseLackOfService(baseRuns: readonly GateRun[], { knownFailures }: Rules): void {
  const run = suiteRunsOf(baseRuns).find(({ cause }) => cause?.isLack);
  const [failure] = run ? failuresOf([run], knownFailures) : [];
  if (!run?.cause || !failure) return;
  const message = `${run.cause.message}, and the tests fail before any change:\n${failure.output}`;
  throw new Refusal(error(run.cause.browser ? "missing_browser" : "missing_service", message, { fix: run.cause.fix }));
}

/** `earlier` are the builds and migrations that failed before the suite. */
async function refuseUnstarted(options: BaseOptions, run: GateRun, earlier: GateRun[], rules: Rules): Promise<void> {
  const unloaded = findUnloadedSuite([run], rules);
  const output = unloaded ?? findUnstartedSuite(run, rules);
  if (output === undefined) return;
  const before = earlier.map(({ gate, output }) => `\`${gate.command}\` had failed:\n${briefOutput(output)}`);
  const what = unloaded ? "none of the tests loads" : `\`${run.gate.command}\` does not get as far as a test`;
  const [ignored] = await nameIgnoredFiles(options.root, options.base, [{ output }]);
  const fix = ignored
    ? `git ignores ${ignored.file}, and the copy did not get it: ${ignored.fix}`
    : run.cause
      ? `${run.cause.message}: ${run.cause.fix}, or name its server under \`services\` in specproof.yaml`
      : unloaded
        ? `install or commit what they need, since they run in a copy of the last commit; ${workItOut}. If they are ` +
          "for code that is yet to be written, run `specproof init --record-failures` and commit specproof.yaml"
        : `tests get none of your variables and servers: give theirs as \`env\`, \`services\` and \`prepare\` in specproof.yaml, and commit that; ${workItOut}`;
  const message = [`before any change, ${what}:`, output, ...before].join("\n");
  throw new Refusal(error("broken_environment", message, { fix }));
}

/** The runner's own words, if it reported nothing, or if no test passes and all fail for what lies around them. */
function findUnstartedSuite(run: GateRun, { knownFailures }: Rules): string | undefined {
  const { gate, outcome, tests, cause } = run;
  if (outcome !== "failed" || tests?.some(({ status }) => status === "passed")) return undefined;
  if (tests === undefined) return gate.runner === undefined && !cause ? undefined : briefOutput(run.output);
  const outputs = failuresOf([run], knownFailures).flatMap(({ test, output }) => (test ? output : []));
  // Tests that wait for their code each fail at a line of their own.
  return cause || (outputs.length > 1 && new Set(outputs).size === 1) ? outputs[0] : undefined;
}
