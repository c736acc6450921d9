import { withAddedNeeds } from "../../environment/needs.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import { isTestFile } from "../../languages/index.js";
import { briefOutput } from "../../runners/explain-failure.js";
import type { Gate } from "../../runners/runner.js";
import { pathInside } from "../../workspace/project-path.js";
import { refuseLackOfService } from "../check-base.js";
import { failuresOf } from "../gates/failures-of.js";
import { type GateRun, isStuckBrowserSuite, type Rules, ranNoTest, testsOf } from "../gates/gate.js";
import { hasTestFile, suitesOf, withAddedGates } from "../gates/suites.js";
import { watchFiles } from "../gates/watch-files.js";
import type { Observed, Subject } from "../stages.js";
import { storeRuns } from "./cached-runs.js";
import { prepareInference } from "./infer-base.js";
import { findObservedBase, type ObservedBase, observeBase } from "./observe-base.js";
import { prepareExcuses } from "./prepare-excuses.js";
import { sideBySide, withCopy } from "./with-copy.js";

interface ChangeRun {
  rules: Rules;
  runs: GateRun[];
  linksOut: string[];
}

/** Runs every gate on the change, and learns what the base's tests were. */
export async function runSuites(subject: Subject): Promise<Observed> {
  const { sprint, failFast, changes } = subject;
  const { onBase, early } = await learnBase(subject);
  refuseLackOfService(onBase.runs, onBase.rules);

  const rules = chooseRules(subject, onBase.rules);
  const excuse = await prepareExcuses({ ...subject, rules }, onBase.runs, changes);
  const fails = (runs: GateRun[]): boolean => failuresOf(excuse(runs), rules.knownFailures).length > 0;
  const isSettled = early !== undefined && JSON.stringify(early.rules.gates) === JSON.stringify(rules.gates);
  const endsEarly = failFast && testsOf(onBase.runs).length > 0 ? fails : undefined;
  const change = isSettled ? early : await runChange(subject, rules, endsEarly);
  const unstarted = listUnstarted(onBase.runs, change.runs, subject);
  const counts = ({ gate }: { gate: Gate }): boolean =>
    ![...onBase.guesses, ...unstarted].some((one) => one.gate.command === gate.command);
  const allRuns = change.runs.filter(counts);
  refuseLackOfBrowser(allRuns, Boolean(sprint));
  if (!sprint) await refuseBrokenEnvironment(subject, allRuns);

  const stopped = failFast === true && fails(allRuns);
  const base = { baseRules: onBase.rules, baseRuns: onBase.runs.filter(counts) };
  const applied = { ...rules, gates: rules.gates.filter((gate) => counts({ gate })) };
  return { ...base, rules: applied, unstarted, runs: excuse(allRuns), allRuns, linksOut: change.linksOut, stopped };
}

/**
 * A sprint needs its base first, and has it cached. Otherwise the change runs at once, and the base's whole suite only
 * if what it would say cannot be told from the change's.
 */
async function learnBase(subject: Subject): Promise<{ onBase: ObservedBase; early?: ChangeRun }> {
  const { base, sprint, failFast, writtenRules } = subject;
  const known = sprint || failFast ? await observeBase(subject, base) : await findObservedBase(subject, writtenRules);
  if (known) return { onBase: known };

  const rules = chooseRules(subject, writtenRules);
  const whole = (): Promise<ObservedBase> => observeBase(subject, base, { sparesChecks: true });
  const infer = await prepareInference({ ...subject, rules });
  const change = runChange(subject, rules);
  const inferred = infer?.(change.then(({ runs }) => runs)).then((runs) =>
    runs ? { written: writtenRules, rules: writtenRules, runs, guesses: [] } : whole(),
  );
  const [early, onBase] = await sideBySide(change, inferred ?? whole());
  return { onBase, early };
}

/** The base sets the rules. The change supplies only the gates and needs that the base lacks, unless it is allowed more. */
export function chooseRules(
  { writtenRules, changedRules: changed, files, allowGateChanges }: Subject,
  base: Rules,
): Rules {
  const [paths, isAlone] = [[...files], suitesOf(changed).length === 1];
  const offered = changed.gates.filter(
    (gate) => gate.name !== "test" || (isAlone ? paths.some(isTestFile) : hasTestFile(gate, paths)),
  );
  if (allowGateChanges) return { ...changed, gates: offered, knownFailures: base.knownFailures };
  const prepare = writtenRules.needs.prepare.length > 0 ? base.needs.prepare : changed.needs.prepare;
  const needs = { ...withAddedNeeds(base.needs, changed.needs), prepare };
  return { ...base, needs, gates: withAddedGates(base.gates, offered), setup: base.setup ?? changed.setup };
}

/** With `endsEarly`, the changed test files go first, and the whole suite is left out if it says so of them. */
function runChange(subject: Subject, rules: Rules, endsEarly?: (runs: GateRun[]) => boolean): Promise<ChangeRun> {
  const { tree, changes } = subject;
  const setting = { ...subject, rules };
  const first = changes.filter(({ file, status }) => status !== "deleted" && isTestFile(file)).map(({ file }) => file);
  subject.onStage?.("Running the gates on the change");
  return withCopy(setting, { tree }, async ({ folder, run }) => {
    const linksOut = changes.filter(({ file, isLink }) => isLink && leaves(folder, file)).map(({ file }) => file);
    const early = endsEarly && first.length > 0 ? await run({ only: first }) : [];
    if (endsEarly?.(early) && !early.some(ranNoTest)) return { rules, runs: early, linksOut };
    const watched = changes.map(({ file }) => file);
    const runs = await watchFiles({ ...subject, folder }, watched, (onGate) => run({ retry: true, onGate }));
    await storeRuns(setting, tree, runs);
    return { rules, runs, linksOut };
  });
}

function leaves(folder: string, link: string): boolean {
  try {
    return pathInside(folder, link) === undefined;
  } catch {
    // A loop of links leads to no file of the project.
    return true;
  }
}

/** Beside suites that work, those that reach no test, with the change or without, and say the same both times. */
function listUnstarted(baseRuns: readonly GateRun[], runs: readonly GateRun[], { criteria = [] }: Subject): GateRun[] {
  const isUnstarted = (run: GateRun): boolean =>
    isStuckBrowserSuite(run)
      ? !criteria.some(({ needsBrowser }) => needsBrowser)
      : run.outcome === "failed" && !!run.gate.runner && !run.tests;
  const wordsOf = (run: GateRun): string =>
    run.gate.command +
    (isStuckBrowserSuite(run)
      ? [run.outcome, ...(run.tests ?? []).map(({ fullName }) => fullName), ...run.loadFailures.map(({ file }) => file)]
      : run.output.replace(/\S*[\d/]\S*/g, ""));
  const before = new Set(baseRuns.filter(isUnstarted).map(wordsOf));
  const works = testsOf(runs.filter((run) => !isStuckBrowserSuite(run))).length > 0;
  return works ? runs.filter((run) => isUnstarted(run) && before.has(wordsOf(run))) : [];
}

/** Also for a project's first browser test. A builder that has asked for another browser can take Chromium instead. */
function refuseLackOfBrowser(runs: readonly GateRun[], isBuilders: boolean): void {
  const cause = runs.find((run) => run.cause?.browser && (!isBuilders || run.cause.browser === "chromium"))?.cause;
  if (cause) throw new Refusal(error("missing_browser", cause.message, { fix: cause.fix }));
}

/** A gate that starts neither before the change nor after it says nothing about the change. */
async function refuseBrokenEnvironment(subject: Subject, runs: readonly GateRun[]): Promise<void> {
  const missing = runs.filter(({ outcome }) => outcome === "missing");
  if (missing.length === 0) return;
  const sparesChecks = missing.every(({ gate }) => gate.name === "build" || gate.name === "test");
  const before = (await observeBase(subject, subject.base, { sparesChecks })).runs;
  const broken = missing.find(({ gate }) =>
    before.some((run) => run.outcome === "missing" && run.gate.command === gate.command),
  );
  if (!broken) return;
  const message = `\`${broken.gate.command}\` cannot run, with the change or without:\n${briefOutput(broken.output)}`;
  const fix = "install what it needs; or correct `gates` or `setup` in specproof.yaml, and add --allow-gate-changes";
  throw new Refusal(error("broken_environment", message, { fix }));
}
