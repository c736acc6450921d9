import { error, Refusal } from "../formats/diagnostic.js";
import { type FeatureFolder, findFeature, listFeatures } from "../missions/find-feature.js";
import { writeSpec } from "../missions/write-spec.js";
import { shellWord } from "../report/summarise-run.js";
import { waitingQuestions } from "../sprints/clarification-gate.js";
import { findSpec } from "../sprints/find-spec.js";
import { type ForeignSpec, findForeignSpec, listForeignSpecs } from "../sprints/foreign-specs.js";
import { findProject } from "../workspace/find-project.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface SpecOptions extends ActionOptions {
  /** A feature's folder name, slug or number, or the folder of a spec-kit, OpenSpec or Kiro spec. */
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
  const { diagnostics, ...written } = await writeSpec(root, findSource(root, options));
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

/** A feature of ours comes first, unless a path is given. */
function findSource(root: string, { feature, cwd }: SpecOptions): FeatureFolder | ForeignSpec {
  const byPath = feature?.includes("/") ? findForeignSpec(root, feature, cwd) : undefined;
  try {
    return byPath ?? findFeature(root, feature);
  } catch (thrown) {
    const [only, another] = listFeatures(root, []).length === 0 ? listForeignSpecs(root) : [];
    const foreign = feature === undefined ? (another ? undefined : only) : findForeignSpec(root, feature, cwd);
    if (foreign) return foreign;
    if (!only) throw thrown;
    throw new Refusal(
      error("spec_not_found", "name one of this project's specs", {
        fix: `such as: specproof spec ${shellWord(only.folder)}`,
      }),
    );
  }
}
