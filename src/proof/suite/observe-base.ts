import { type GateRun, type Rules, ranNoTest, suiteRunsOf } from "../gates/gate.js";
import { readRules } from "../gates/read-rules.js";
import type { ProofOptions } from "../judgement.js";
import { cachedRuns, findRuns, isFailedGuess, type Lookup } from "./cached-runs.js";

export interface ObservedBase {
  /** As its files have them. */
  written: Rules;
  /** Less a suite that ran no test, and a detected `prepare` that fails. Each counts as none. */
  rules: Rules;
  runs: GateRun[];
  /** The runs of those `prepare` commands. */
  guesses: GateRun[];
}

/** A base's gates as they ran, and the rules that it therefore sets. `tree` is the change, if there is one. */
export async function observeBase(
  options: Omit<ProofOptions, "tree"> & { tree?: string },
  base: string,
  lookup: Omit<Lookup, "onMiss"> = {},
): Promise<ObservedBase> {
  const written = await readRules(options.root, base);
  const setting = { ...options, base, rules: written };
  const onMiss = (): void => options.onStage?.("Running the gates on the base");
  const own = await cachedRuns(setting, base, { ...lookup, onMiss });
  // Offline, the base's own dependencies cannot be had. Its tests are still worth running, on the change's.
  const setupFailed = own.some(({ gate, outcome }) => outcome === "missing" && gate.command === written.setup);
  return settle(
    written,
    setupFailed && options.tree ? await cachedRuns(setting, base, { installFor: options.tree }) : own,
  );
}

/** The same, if it can be had with nothing run. */
export async function findObservedBase(options: ProofOptions, written: Rules): Promise<ObservedBase | undefined> {
  const runs = await findRuns({ ...options, rules: written }, options.base, { sparesChecks: true });
  return runs?.every(({ outcome }) => outcome !== "missing") ? settle(written, runs) : undefined;
}

function settle(written: Rules, all: GateRun[]): ObservedBase {
  const guesses = all.filter((run) => isFailedGuess(run, written));
  const prepare = written.needs.prepare.filter(({ command }) => !guesses.some(({ gate }) => gate.command === command));
  const empty = suiteRunsOf(all).flatMap((run) => (ranNoTest(run) ? run.gate.command : []));
  const gates = written.gates.filter(({ name, command }) => name !== "test" || !empty.includes(command));
  const rules = { ...written, gates, needs: { ...written.needs, prepare } };
  return { written, rules, runs: all.filter((run) => !guesses.includes(run)), guesses };
}
