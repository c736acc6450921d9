import { error, Refusal } from "../formats/diagnostic.js";
import { plainLine } from "../formats/plain-text.js";
import { createFeature } from "../missions/create-feature.js";
import { defaultMission } from "../missions/find-feature.js";
import { loadMission } from "../missions/load-step.js";
import { findProject } from "../workspace/find-project.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface NewOptions extends ActionOptions {
  title: string;
  /** The default is `plan`. */
  mission?: string;
  /** What is wanted, in full. The default is the title. */
  request?: string;
}

export interface NewOutcome extends Outcome {
  /** The folder's name. */
  feature: string;
  folder: string;
  mission: string;
}

/** Creates a feature's folder, at the first step of its mission. */
export async function newFeature({ mission = defaultMission, ...options }: NewOptions): Promise<NewOutcome> {
  const root = findProject(options);
  const title = plainLine(options.title);
  if (title === "") {
    throw new Refusal(error("no_title", "a feature needs a title", { fix: 'name it: specproof new "Late fees"' }));
  }
  loadMission(root, mission);
  const { name, folder } = await createFeature(root, { title, mission, request: options.request?.trim() || title });
  return { ...outcome(0), feature: name, folder, mission };
}
