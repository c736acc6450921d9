import type { Step } from "../formats/mission/read-mission.js";
import type { FeatureFolder } from "./find-feature.js";
import { guardDeliverables } from "./guard-deliverables.js";
import { type LoadedMission, loadMission } from "./load-mission.js";
import { loadStep } from "./load-step.js";
import { noProgress, type Progress, readProgress } from "./progress.js";

/** A feature on its way through its mission. */
export interface Walk {
  root: string;
  feature: FeatureFolder;
  mission: LoadedMission;
  progress: Progress;
  /** The progress was worked out from the feature's files, and is not stored yet. */
  inferred: boolean;
}

export async function openWalk(
  root: string,
  feature: FeatureFolder,
  mission = loadMission(root, feature.mission),
): Promise<Walk> {
  const stored = readProgress(root, feature.folder);
  const progress = stored ?? (await inferProgress(root, feature, mission));
  return { root, feature, mission, progress, inferred: stored === undefined };
}

/** Undefined when the mission is over. */
export function openStep({ mission, progress }: Walk): Step | undefined {
  const done = new Set(progress.completed.map(({ step }) => step));
  return mission.steps.find(({ id }) => !done.has(id));
}

export function openInput({ progress }: Walk, step: Step): string | undefined {
  return step.inputs.find((name) => !progress.answers.some(({ input }) => input === name));
}

export function kindOf(walk: Walk): "step" | "decision_required" | "blocked" | "terminal" {
  const step = openStep(walk);
  if (step === undefined) return "terminal";
  if (openInput(walk, step) !== undefined) return "decision_required";
  return walk.progress.setback?.step === step.id ? "blocked" : "step";
}

/** The first steps count as done for as long as files alone settle them, and those files pass. */
async function inferProgress(root: string, feature: FeatureFolder, mission: LoadedMission): Promise<Progress> {
  const completed: Progress["completed"] = [];
  for (const step of mission.steps.slice(0, -1)) {
    const loaded = loadStep(root, mission, step);
    const { deliverables, evidence, writes_spec } = loaded.template;
    const needsMore = evidence.length > 0 || writes_spec || deliverables.some(({ guard }) => guard === "verdict");
    if (needsMore || step.inputs.length > 0 || !deliverables.some(({ required }) => required)) break;
    if ((await guardDeliverables(root, feature, loaded)).length > 0) break;
    completed.push({ step: step.id });
  }
  return { ...noProgress, completed };
}
