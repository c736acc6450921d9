import { loadPermissions } from "../config/load-settings.js";
import type { PermissionFlags } from "../config/settings.js";
import { permitModel } from "../environment/consent.js";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { listSome } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import type { CriterionResult } from "../formats/verdict.js";
import { checkBase } from "../proof/check-base.js";
import { judgeGates } from "../proof/checks/gates-pass.js";
import { failuresOf } from "../proof/gates/failures-of.js";
import { type GateRun, suiteRunsOf, testsOf } from "../proof/gates/gate.js";
import { readRules } from "../proof/gates/read-rules.js";
import { cachedRuns } from "../proof/suite/cached-runs.js";
import { observeBase } from "../proof/suite/observe-base.js";
import { prepareExcuses } from "../proof/suite/prepare-excuses.js";
import type { CopySetting } from "../proof/suite/with-copy.js";
import { withRunners } from "../runners/index.js";
import type { Runner } from "../runners/runner.js";
import { git } from "../workspace/git.js";
import { listChanges } from "../workspace/list-changes.js";
import { listClashingMigrations } from "./carry-work.js";
import { followRecorded, type RecordedTest, recordsAdded } from "./proof-records.js";

export interface MergeJudging extends PermissionFlags {
  ownRunners?: readonly Runner[];
  /** Stops it, unless files have begun to change. */
  signal?: AbortSignal;
  /** Asks a person whether a model's code may run where no sandbox works. Without it, that is refused there. */
  confirm?(question: string): Promise<boolean>;
  onNotice?(message: string): void;
  /** Called as each stage begins. Without it, stages are notices. */
  onStage?(stage: string): void;
  onGate?(command: string): void;
}

interface MergedTree {
  head: string;
  /** The commit that is merged into `head`, to give `tree`. */
  tip: string;
  tree: string;
  /** The branch's last proven commit. */
  proven: string | undefined;
  /** As the journal has them, for a project that commits no records of proof. */
  criteria: readonly Pick<CriterionResult, "id" | "trials">[];
}

/**
 * What fails in a merged tree, if anything. Its sprints have had their whole proof, so this asks only what a merge can
 * undo: that migrations have one order, and that the gates pass, with the criteria's tests. Nothing else is run unless
 * something fails.
 */
export function judgeMerge(
  root: string,
  merged: MergedTree,
  { ownRunners, confirm, signal, onNotice, onStage = onNotice, onGate, ...flags }: MergeJudging,
): Promise<{ faults: string[]; diagnostics: Diagnostic[] }> {
  return withRunners(ownRunners, async () => {
    const { head, tree } = merged;
    const { permissions, diagnostics } = loadPermissions(root, flags);
    const clashes = await listClashes(root, merged);
    if (clashes.length > 0) return { faults: clashes, diagnostics };
    const rules = await readRules(root, tree);
    const watch = { signal, onNotice, onStage, onGate };
    const setting = { ...(await permitModel(permissions, confirm)), ...watch, root, base: head, rules };

    onStage?.("Running the gates on the merged code");
    const all = await cachedRuns(setting, tree, { trustFailures: false });
    signal?.throwIfAborted();
    const isGreen = failuresOf(all, rules.knownFailures).length === 0;
    const runs = isGreen ? all : await excuseOldFailures(setting, tree, all, diagnostics);
    const gates = judgeGates({ runs, knownFailures: rules.knownFailures });
    if (gates.status === "FAIL") return { faults: [gates.evidence], diagnostics };
    if (suiteRunsOf(all).length === 0) diagnostics.push(warning("not_examined", "no test ran on the merged code"));
    return { faults: await listLostCriteria(setting, merged, all), diagnostics };
  });
}

async function listClashes(root: string, { head, tip, tree }: MergedTree): Promise<string[]> {
  const fork = await git(root, ["merge-base", head, tip]);
  const [yours, brought] = await Promise.all([listChanges(root, fork, head), listChanges(root, head, tree)]);
  return listClashingMigrations(yours, brought).map(({ file, other }) =>
    plainLine(`${file} takes the same place in the order of migrations as your ${other}`),
  );
}

/** Gives `runs` without the failures that the user's own commit has too, and names those in `diagnostics`. */
async function excuseOldFailures(setting: CopySetting, tree: string, runs: GateRun[], diagnostics: Diagnostic[]) {
  const { root, base } = setting;
  const { failing, failingGates } = await checkBase({ ...setting, mayNotLoad: true });
  const red = [...failing, ...failingGates].map(({ name }) => name);
  if (red.length > 0) diagnostics.push(warning("already_failing", `your branch fails by itself: ${listSome(red)}`));

  const onBase = await observeBase(setting, base);
  const changes = await listChanges(root, base, tree);
  const excuse = await prepareExcuses({ ...setting, tree, sprint: true }, onBase.runs, changes);
  // With no test to tell two failures apart, the files that the gate names do.
  const failedBefore = ({ gate, outcome, implicated }: GateRun): boolean =>
    [...onBase.runs, ...onBase.guesses]
      .filter((old) => failsAsWhole(old) && old.gate.command === gate.command && old.outcome === outcome)
      .some((old) => implicated.every((file) => old.implicated.includes(file)));
  return excuse(runs.filter((run) => !(failsAsWhole(run) && failedBefore(run))));
}

function failsAsWhole(run: GateRun): boolean {
  return run.loadFailures.length === 0 && failuresOf([run]).some(({ test }) => test === undefined);
}

/** The criteria that the merge brings, and whose tests do not pass in it. A green suite may just have left them out. */
async function listLostCriteria(setting: CopySetting, { head, tree, proven, criteria }: MergedTree, runs: GateRun[]) {
  const recorded = (await recordsAdded(setting.root, head, tree)).flatMap((record) => record.criteria);
  const journalled = criteria.map(({ id, trials = [] }) => ({
    id,
    tests: trials.filter(({ after }) => after === "passed").map(({ test, file }) => ({ name: test, file })),
  }));
  const lost = (recorded.length > 0 ? recorded : journalled).flatMap(({ id, tests }) =>
    tests.filter((test) => !passesIn(runs, test)).map((test) => ({ id, test })),
  );
  // A later sprint may have renamed or replaced a test, and was judged for that.
  const asProven = lost.length > 0 && proven ? (await observeBase(setting, proven)).runs : [];
  return lost.flatMap(({ id, test }) => {
    const failed = followRecorded(test, testsOf(runs)).find(({ status }) => status === "failed");
    if (!failed && testsOf(asProven).length > 0 && followRecorded(test, testsOf(asProven)).length === 0) return [];
    return `${plainLine(`${id}: "${test.name}"`)} ${failed ? `fails\n${failed.output}` : "does not run"}`;
  });
}

function passesIn(runs: GateRun[], test: RecordedTest): boolean {
  const statuses = followRecorded(test, testsOf(runs)).map(({ status }) => status);
  return statuses.includes("passed") && !statuses.includes("failed");
}
