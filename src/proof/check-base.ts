import { error, Refusal } from "../formats/diagnostic.js";
import type { GateOptions } from "./gate-options.js";
import { readRules } from "./gates/read-rules.js";
import { cachedRuns } from "./suite/cached-runs.js";
import { loadFailuresOf, testsOf } from "./suite/test-results.js";

export interface BaseReport {
  testCommand?: string;
  runner?: string;
  /** Tests that fail, test files that do not load, and the commands of other gates that fail. */
  failing: string[];
}

/** Runs the gates on a base, so that no model is paid for work that could not be judged. Failing tests are no bar. */
export async function checkBase(options: { root: string; base: string } & GateOptions): Promise<BaseReport> {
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
  const gate = rules.gates.find(({ name }) => name === "test") ?? rules.firstTestGate;
  const failing = [
    ...testsOf(runs).flatMap(({ status, fullName }) => (status === "failed" ? fullName : [])),
    ...loadFailuresOf(runs).map(({ file }) => file),
    ...runs.flatMap(({ outcome, tests, gate }) => (outcome === "failed" && !tests ? gate.command : [])),
  ];
  return { testCommand: gate?.command, runner: gate?.runner, failing };
}
