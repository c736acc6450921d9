import { previewPlan, type StepPreview } from "../builders/plan/engine/preview-plan.js";
import { planFileOf, storedPlan } from "../builders/plan/plan-builder.js";
import { loadSettings } from "../config/load-settings.js";
import type { BuilderWish } from "../config/settings.js";
import { error, hasErrors, Refusal } from "../formats/diagnostic.js";
import { latestRunOf } from "../journal/find-run.js";
import { storedPlanFaults } from "../sprints/check-readiness.js";
import { clarificationGate } from "../sprints/clarification-gate.js";
import type { SpecFile } from "../sprints/find-spec.js";
import { branchOf, type Landing } from "../sprints/landed-sprints.js";
import { loadSprints } from "../sprints/load-sprints.js";
import { everLanded, openSprints, planReplay } from "../sprints/plan-replay.js";
import { startsEmpty, withSetUp } from "../sprints/set-up-sprint.js";
import { SpecBranch } from "../sprints/spec-branch.js";
import { resolveCommit } from "../workspace/git.js";
import { findRunnable } from "./find-runnable.js";
import { type Outcome, outcome } from "./outcome.js";
import type { RunOptions } from "./run.js";

interface SprintPreview {
  taskId: string;
  title: string;
  dependsOn: string[];
  criteria: string[];
  landed: boolean;
  /** Absent when the planner has yet to write it. */
  plan?: string;
}

/** Nothing ran, so there is no run, no task and, unless the spec waits for answers, no verdict. */
export interface DryRunOutcome extends Outcome {
  runId: null;
  verdict: "BLOCKED" | null;
  tasks: never[];
  steps?: StepPreview[];
  sprints?: SprintPreview[];
  branch?: string;
}

/** Checks all that `run` would check of the files, and says what it would do. It calls no model and writes nothing. */
export async function dryRun(options: RunOptions): Promise<DryRunOutcome> {
  const runnable = await findRunnable(options.target, options, { write: false });
  const { root } = runnable;
  const { settings, diagnostics } = loadSettings(root, options);
  diagnostics.unshift(...runnable.diagnostics);
  const nothing = { runId: null, verdict: null, tasks: [] };
  if ("specFile" in runnable) {
    const waiting = clarificationGate(runnable.specFile);
    if (waiting.length > 0) return { ...outcome(3, [...diagnostics, ...waiting]), ...nothing, verdict: "BLOCKED" };
    const { notes, ...preview } = await previewSpec(root, runnable.specFile, options, settings.wish);
    return { ...outcome(0, [...diagnostics, ...notes]), ...nothing, ...preview };
  }

  const { plan, file } = runnable;
  const previous = options.again ? undefined : latestRunOf(root, { kind: "plan", subject: plan.id, file });
  const steps = await previewPlan(plan, root, previous?.tasks.get(plan.id), settings.builder.contextTokens);
  for (const { id, problem } of steps)
    if (problem) diagnostics.push(error("request_too_large", `step ${id}: ${problem}`, { file }));
  return { ...outcome(hasErrors(diagnostics) ? 1 : 0, diagnostics), ...nothing, steps };
}

async function previewSpec(
  root: string,
  specFile: SpecFile,
  { again = false, allowRead }: RunOptions,
  wish: BuilderWish,
) {
  const { specId } = specFile.spec;
  // A run would make the first commit.
  const isUnborn = startsEmpty(root, specFile) && (await resolveCommit(root, "HEAD")) === undefined;
  const tip = isUnborn ? undefined : (await SpecBranch.open(root, specId, { fromHead: again })).tip;
  const loaded = loadSprints(root, specFile, { write: false });
  const previous = again ? undefined : latestRunOf(root, { kind: "spec", subject: specId, file: specFile.file });
  const landed = tip === undefined ? new Map<string, Landing>() : await everLanded(root, specId, tip, previous);
  const { sprints, diagnostics } = await withSetUp({ root, wish }, specFile, loaded.sprints, { tip, landed });
  const replay = tip === undefined ? undefined : await planReplay(root, { specId, tip, sprints, previous });
  const notes = [...loaded.diagnostics, ...diagnostics, ...(replay?.notes ?? [])];
  const open = openSprints(sprints, replay?.landed ?? landed);
  const faults = storedPlanFaults(root, open, allowRead);
  if (faults.length > 0) throw new Refusal(faults);
  const previews = sprints.map((sprint): SprintPreview => {
    const { id, title, dependsOn, criteria } = sprint;
    const plan = storedPlan(root, sprint) && planFileOf(sprint);
    return {
      taskId: id,
      title,
      dependsOn,
      criteria: criteria.map((criterion) => criterion.id),
      landed: !open.includes(sprint),
      plan,
    };
  });
  return { notes, branch: branchOf(specId), sprints: previews };
}
