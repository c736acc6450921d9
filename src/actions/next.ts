import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { findFeature } from "../missions/find-feature.js";
import { finishStep } from "../missions/finish-step.js";
import { deliveredFiles } from "../missions/guard-deliverables.js";
import { loadStep } from "../missions/load-step.js";
import { composePrompt, kindOf, openInput, openStep, openWalk, type Walk } from "../missions/open-walk.js";
import { type MissionProgress, writeProgress } from "../missions/progress.js";
import { findProject } from "../workspace/find-project.js";
import { takeLock } from "../workspace/lock.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface NextOptions extends ActionOptions {
  /** A folder name, slug, number or ULID. It may be left out when there is one feature. */
  feature?: string;
  /** How the open step went. With neither this nor `answer`, nothing is written. */
  result?: "success" | "failed" | "blocked";
  /** The input that the open step is waiting for. */
  answer?: string;
  /** Who did the step, for the record. */
  agent?: string;
  signal?: AbortSignal;
}

export interface NextOutcome extends Outcome {
  kind: "step" | "decision_required" | "blocked" | "terminal";
  feature: string;
  mission: string;
  /** The step that is now open. This, `prompt` and `prompt_file` are null when the mission is over. */
  step_id: string | null;
  prompt: string | null;
  /** The template that the prompt was made from. */
  prompt_file: string | null;
  guard_failures: string[];
  is_query: boolean;
  deliverables: { file: string; required: boolean }[];
  progress: { done: number; total: number };
  /** The input that `answer` would give. */
  input_key?: string;
  specId?: string;
}

interface Move {
  exitCode: Outcome["exitCode"];
  /** To be stored. */
  progress?: MissionProgress;
  failures?: string[];
  diagnostics?: Diagnostic[];
}

/** Shows a feature's open step or, given a result or an answer, records that and shows what follows. */
export async function next(options: NextOptions = {}): Promise<NextOutcome> {
  const root = findProject(options);
  const feature = findFeature(root, options.feature);
  if (options.result === undefined && options.answer === undefined) {
    return describe(await openWalk(root, feature), { exitCode: 0 }, true);
  }
  const lock = await takeLock(root, feature.folder);
  if ("heldBy" in lock) {
    const message = `process ${lock.heldBy} is already advancing ${feature.name}`;
    throw new Refusal(error("feature_busy", message, { fix: "wait for it, then look again with: specproof next" }));
  }
  try {
    const walk = await openWalk(root, feature);
    const move = await makeMove(walk, options);
    options.signal?.throwIfAborted();
    // Described first, so that a refusal, such as for a missing template, leaves the progress as it was.
    const result = await describe({ ...walk, progress: move.progress ?? walk.progress }, move, false);
    if (move.progress !== undefined) writeProgress(root, feature.folder, move.progress);
    return result;
  } finally {
    lock.release();
  }
}

async function makeMove(before: Walk, { result, answer, agent }: NextOptions): Promise<Move> {
  const walk = answer === undefined ? before : withAnswer(before, answer);
  const { root, feature, mission, progress } = walk;
  const open = openStep(walk);
  if (open === undefined) return { exitCode: 0 };
  if (result === undefined) return { exitCode: 0, progress };
  if (result !== "success")
    return { exitCode: 3, progress: { ...progress, setback: { step: open.id, result, agent } } };
  if (openInput(walk, open) !== undefined) return { exitCode: 3, progress };

  const step = loadStep(root, mission, open);
  const { deliverables } = step.template;
  const unbegun = deliverables.some(
    ({ file, required }) => required && deliveredFiles(root, feature, file).length === 0,
  );
  // With no stored progress, the success may be that of the step which its files have just settled.
  if (walk.inferred && progress.completed.length > 0 && unbegun) return { exitCode: 0, progress };
  const finish = await finishStep(walk, step, agent);
  return { ...finish, exitCode: finish.failures.length > 0 ? 1 : 0 };
}

function withAnswer(walk: Walk, given: string): Walk {
  const step = openStep(walk);
  const [input, answer] = [step && openInput(walk, step), given.trim()];
  if (input === undefined) {
    const fix = "leave out --answer; a spec's questions are answered with: specproof answer";
    throw new Refusal(error("nothing_to_answer", `${walk.feature.name} is not waiting for an answer`, { fix }));
  }
  if (answer === "")
    throw new Refusal(error("empty_answer", `the answer for ${input} is empty`, { fix: "give it in quotes" }));
  return { ...walk, progress: { ...walk.progress, answers: [...walk.progress.answers, { input, answer }] } };
}

async function describe(walk: Walk, move: Move, isQuery: boolean): Promise<NextOutcome> {
  const { root, feature, mission } = walk;
  const open = openStep(walk);
  const step = open && loadStep(root, mission, open);
  const needsSpec = step === undefined || step.template.body.includes("$SPEC_");
  const spec = needsSpec ? (await import("../missions/find-feature.js")).specOfFeature(root, feature) : undefined;
  const notes =
    isQuery && walk.inferred
      ? [
          warning(
            "inferred_progress",
            "no progress is stored for this feature, so the open step was worked out from its files",
            { file: feature.folder },
          ),
        ]
      : [];
  return {
    ...outcome(move.exitCode, [...notes, ...(move.diagnostics ?? [])]),
    kind: kindOf(walk),
    feature: feature.name,
    mission: mission.key,
    step_id: step?.id ?? null,
    prompt: step ? composePrompt(walk, step, spec) : null,
    prompt_file: step?.source ?? null,
    guard_failures: move.failures ?? [],
    is_query: isQuery,
    deliverables: (step?.template.deliverables ?? []).map(({ file, required }) => ({
      file: `${feature.folder}/${file}`,
      required,
    })),
    progress: { done: open ? mission.steps.indexOf(open) : mission.steps.length, total: mission.steps.length },
    input_key: open && openInput(walk, open),
    specId: spec?.spec.specId,
  };
}
