import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { readReviewVerdicts, withoutComments } from "../formats/mission/read-deliverable.js";
import type { Deliverable } from "../formats/mission/read-template.js";
import { featureText } from "./find-feature.js";
import { guardDeliverables, hashOfDeliverables } from "./guard-deliverables.js";
import { type LoadedStep, loadStep } from "./load-step.js";
import type { Walk } from "./open-walk.js";
import type { MissionProgress } from "./progress.js";

interface Finish {
  progress: MissionProgress;
  failures: string[];
  diagnostics: Diagnostic[];
}

/** Holds a step to its guards, and gives the progress that follows. Only the PlanSpec is written. */
export async function finishStep(walk: Walk, step: LoadedStep, agent?: string): Promise<Finish> {
  const { root, feature } = walk;
  const { setback: _cleared, reopened, ...kept } = walk.progress;
  const { deliverables, evidence, writes_spec } = step.template;
  const stay = (failures: string[]): Finish => ({ progress: walk.progress, failures, diagnostics: [] });

  const failures = await guardDeliverables(root, feature, step);
  const required = deliverables.filter((entry) => entry.required).map(({ file }) => `${feature.folder}/${file}`);
  if (reopened?.step === step.id && required.length > 0 && reopened.hash === hashOfDeliverables(root, feature, step)) {
    failures.push(`${required.join(" or ")} has not changed since ${reopened.review} asked for changes`);
  }
  if (failures.length > 0) return stay(failures);

  const objection = deliverables.find(
    ({ guard, file }) =>
      guard === "verdict" &&
      readReviewVerdicts(withoutComments(featureText(root, feature, file)))[0] === "changes-requested",
  );
  if (objection !== undefined) return { progress: reopen(walk, step, objection), failures: [], diagnostics: [] };

  const unshown =
    evidence.length > 0 ? await (await import("./guard-evidence.js")).guardEvidence(root, feature, evidence) : [];
  if (unshown.length > 0) return stay(unshown);
  const written = writes_spec ? await (await import("./write-spec.js")).writeSpec(root, feature) : undefined;
  const progress = { ...kept, completed: [...kept.completed, { step: step.id, agent }] };
  return { progress, failures: [], diagnostics: written?.diagnostics ?? [] };
}

function reopen(
  { root, feature, mission, progress }: Walk,
  review: LoadedStep,
  { file, reopens }: Deliverable,
): MissionProgress {
  const earlier = mission.steps.slice(
    0,
    mission.steps.findIndex(({ id }) => id === review.id),
  );
  const target = reopens === undefined ? earlier.at(-1) : earlier.find(({ id }) => id === reopens);
  if (target === undefined) {
    const message = `${file} asks for changes, but there is no earlier step ${reopens ?? "at all"} to reopen`;
    throw new Refusal(error("unknown_step", message, { file: review.source, fix: "name an earlier step in reopens" }));
  }
  const stillDone = new Set(earlier.slice(0, earlier.indexOf(target)).map(({ id }) => id));
  const hash = hashOfDeliverables(root, feature, loadStep(root, mission, target));
  return {
    ...progress,
    setback: undefined,
    completed: progress.completed.filter(({ step }) => stillDone.has(step)),
    reopened: { step: target.id, review: file, hash },
  };
}
