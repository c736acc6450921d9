import { findFeature } from "../missions/find-feature.js";
import { writeSpec } from "../missions/write-spec.js";
import { waitingQuestions } from "../sprints/clarification-gate.js";
import { findSpec } from "../sprints/find-spec.js";
import { findProject } from "../workspace/find-project.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface SpecOptions extends ActionOptions {
  /** A feature's folder name, slug or number. */
  feature?: string;
}

export interface SpecOutcome extends Outcome {
  specId: string;
  file: string;
  change: "created" | "updated" | "unchanged";
  status: string;
  features: { featureId: string; title: string; priority: string; criteria: number }[];
  /** The questions that hold the spec. */
  open: { questionId: string; question: string }[];
}

/** Turns a feature's spec.md into a PlanSpec, with no model, at any step of its mission. */
export async function spec(options: SpecOptions = {}): Promise<SpecOutcome> {
  const root = findProject(options);
  const { diagnostics, ...written } = await writeSpec(root, findFeature(root, options.feature));
  const stored = findSpec(root, written.file).spec;
  return {
    ...outcome(0, diagnostics),
    ...written,
    status: stored.status,
    features: stored.features.map(({ featureId, title, priority, acceptanceCriteria }) => ({
      featureId,
      title,
      priority,
      criteria: acceptanceCriteria.length,
    })),
    open: waitingQuestions(stored).map(({ questionId, question }) => ({ questionId, question })),
  };
}
