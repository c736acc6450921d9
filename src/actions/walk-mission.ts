import { featureOfBuild } from "../missions/build/feature-of-build.js";
import { gaveUp, maxAttempts } from "../missions/build/planner.js";
import type { Planning } from "../missions/build/planning.js";
import { writeDeliverable } from "../missions/build/write-deliverable.js";
import { findFeature } from "../missions/find-feature.js";
import { writeSpec } from "../missions/write-spec.js";
import type { Stop } from "../models/model.js";
import type { Interview } from "./answer.js";
import { next } from "./next.js";
import { shellWord } from "./summarise-run.js";

type Step = Awaited<ReturnType<typeof next>>;

const maxRounds = 3;

/** Has the planner take a feature through its mission, by `next` as anyone would. Returns the spec's id. */
export async function walkMission(planning: Planning, interview?: Interview): Promise<string | Stop> {
  const { root, record } = planning;
  const feature = await featureOfBuild(planning);
  const rounds = new Map<string, number>();
  let step = await next({ project: root, feature });
  while (step.kind !== "terminal") {
    const id = step.step_id ?? "";
    if (step.kind === "decision_required") {
      const question = `the ${id} step needs an answer first: ${step.input_key}`;
      const answer = await interview?.ask({ questionId: id, question, options: [] });
      const fix = `specproof next --feature ${shellWord(feature)} --answer "your answer"`;
      if (answer === undefined) return { kind: "stop", code: "decision_required", reason: question, fix };
      step = await next({ project: root, feature, answer });
      continue;
    }
    rounds.set(id, (rounds.get(id) ?? 0) + 1);
    if ((rounds.get(id) ?? 0) > maxRounds) {
      const reason = `the review still asks for changes after ${maxRounds} rounds`;
      return {
        kind: "stop",
        code: "review_unsettled",
        reason,
        fix: `read the review in ${findFeature(root, feature).folder}, and give a --hint`,
      };
    }
    const after = await passStep(planning, feature, step);
    if (after.kind === "stop") return after;
    step = after;
  }
  const specId = step.specId ?? (await writeSpec(root, findFeature(root, feature))).specId;
  record.save({ specId, open: undefined });
  return specId;
}

/** Gives the step that opens once this one's guard is content. What is already written is tried before asking again. */
async function passStep(planning: Planning, feature: string, step: Step): Promise<Step | Stop> {
  const { root, record } = planning;
  const id = step.step_id ?? "";
  const { steps, open: last } = record.state;
  const reopened = steps.includes(id) && steps.indexOf(id) < steps.indexOf(last?.step ?? "");
  const open = last && last.step === id ? last : { step: id, reopened, written: [] as string[] };
  record.save({ open, steps: [...new Set([...steps, id])] });

  const { folder } = findFeature(root, feature);
  const files = step.deliverables.filter(({ required }) => required).map(({ file }) => file);
  let due = files.filter((file) => !open.written.includes(file));
  let guardFailures: string[] = [];
  for (let attempt = due.length > 0 ? 1 : 0; attempt <= maxAttempts; attempt += 1) {
    for (const file of due) {
      const assignment = { folder, file, prompt: step.prompt ?? "", reopened: open.reopened, guardFailures };
      const stop = await writeDeliverable(planning, assignment);
      if (stop) return stop;
      open.written = [...new Set([...open.written, file])];
      record.save({ open });
    }
    const after = await next({ project: root, feature, result: "success" });
    if (after.kind === "terminal" || after.step_id !== id) return after;
    guardFailures = after.guard_failures;
    const blamed = files.filter((file) => guardFailures.join("\n").includes(file.slice(folder.length + 1)));
    due = blamed.length > 0 ? blamed : files;
  }
  return gaveUp(due.join(", ") || id, guardFailures, "mend that by hand, or name a stronger --planner-model");
}
