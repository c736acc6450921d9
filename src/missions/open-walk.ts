import type { MissionStep } from "../formats/mission/read-mission.js";
import { fenceText } from "../formats/plain-text.js";
import type { SpecFile } from "../sprints/find-spec.js";
import { readAsset } from "../workspace/package-file.js";
import { type FeatureFolder, featureText, fillSlots } from "./find-feature.js";
import { guardDeliverables } from "./guard-deliverables.js";
import { type LoadedMission, type LoadedStep, loadMission, loadStep } from "./load-step.js";
import { type MissionProgress, noProgress, readProgress } from "./progress.js";

/** A feature on its way through its mission. */
export interface Walk {
  root: string;
  feature: FeatureFolder;
  mission: LoadedMission;
  progress: MissionProgress;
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
export function openStep({ mission, progress }: Walk): MissionStep | undefined {
  const done = new Set(progress.completed.map(({ step }) => step));
  return mission.steps.find(({ id }) => !done.has(id));
}

export function openInput({ progress }: Walk, step: MissionStep): string | undefined {
  return step.inputs.find((name) => !progress.answers.some(({ input }) => input === name));
}

export function kindOf(walk: Walk): "step" | "decision_required" | "blocked" | "terminal" {
  const step = openStep(walk);
  if (step === undefined) return "terminal";
  if (openInput(walk, step) !== undefined) return "decision_required";
  return walk.progress.setback?.step === step.id ? "blocked" : "step";
}

/** The first steps count as done for as long as files alone settle them, and those files pass. */
async function inferProgress(root: string, feature: FeatureFolder, mission: LoadedMission): Promise<MissionProgress> {
  const completed: MissionProgress["completed"] = [];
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

/** A step's whole prompt: its template filled in, the outlines that it refers to, answers, and a review's objections. */
export function composePrompt({ root, feature, progress }: Walk, step: LoadedStep, spec?: SpecFile): string {
  const fill = (text: string): string => fillSlots(text, feature, spec);
  const { body } = step.template;
  const answers = progress.answers.map(({ input, answer }) => `- ${input}: ${answer}`).join("\n");
  const review = progress.reopened?.step === step.id ? progress.reopened.review : undefined;
  return [
    fill(body) || `# ${step.title}\n\n${step.description}`,
    !body.includes("$ARGUMENTS") && `## Request\n\n${feature.request}\n\nThe feature's folder is ${feature.folder}/.`,
    ...step.outlines.map(({ written, text }) => `## ${written}\n\n${fenceText(fill(text).trim())}`),
    answers && `## Answers\n\n${answers}`,
    review && readAsset("missions/reopened.md", { review, text: fenceText(featureText(root, feature, review).trim()) }),
  ]
    .filter(Boolean)
    .join("\n\n");
}
