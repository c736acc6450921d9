import { plainLine } from "../../../formats/plain-text.js";
import type { BlobStore } from "../../../journal/blob-store.js";
import { runFolder } from "../../../journal/read-journal.js";
import { type StepState, stepOf, taskOf } from "../../../journal/run-state.js";
import { type Assessment, askModel } from "../../../models/ask-model.js";
import { isSmall, isTiny, type Stop } from "../../../models/model.js";
import { readFileReply, readTextReply } from "../../../models/replies/read-reply.js";
import { validateOutput } from "../../../models/replies/validate-output.js";
import { readTextIfPresent } from "../../../workspace/read-text.js";
import { versionOf, writeOutput } from "../../write-output.js";
import { fitRequest } from "./compose-request.js";
import type { Material } from "./gather-material.js";
import type { LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";

/** A first attempt wants the likeliest reply, and a later one another. Any hotter, and a small model writes nonsense. */
const temperatures = { first: 0.2, later: 0.6 };

/** Where the user has set a stronger model, a step that retries gets its attempts a second time, there. */
export function hasAttemptsLeft({ models }: PlanRun, step: LinkedStep, { attempts }: StepState): boolean {
  return attempts < (step.on_failure === "retry_with_context" ? (step.max_retries + 1) * (models.stronger ? 2 : 1) : 1);
}

/** Takes a step from wherever the journal left it to its end, unless the run has to stop first. */
export async function runStep(run: PlanRun, step: LinkedStep, material: () => Material): Promise<Stop | undefined> {
  const state = stepOf(taskOf(run.journal.run, run.taskId), step.id);
  const end = (reason?: string): undefined => {
    const status = reason === undefined ? "completed" : step.on_failure === "skip" ? "skipped" : "failed";
    run.journal.append({ type: "step_ended", task: run.taskId, step: step.id, status, reason });
  };
  const deliver = ({ output, replaces }: StepState): boolean =>
    output !== undefined &&
    (step.file === undefined || writeOutput(run, { step: step.id, file: step.file, output, replaces }));
  const editedMeanwhile = `${step.file} was edited by someone else meanwhile, and keeps that edit`;

  if (state.status === "accepted" && deliver(state)) return end();
  while (hasAttemptsLeft(run, step, state)) {
    const obstacle = await attempt(run, step, state, material());
    if (typeof obstacle === "string") return end(obstacle);
    if (obstacle) return obstacle;
    if (state.status === "completed") return end();
    if (state.refusal) continue;
    if (!deliver(state)) return end(editedMeanwhile);
    nameReplacedEdit(run, step);
    return end();
  }
  return end(state.refusal?.problem ?? (state.status === "accepted" ? editedMeanwhile : "it has no attempts left"));
}

/** A repair starts from the file as it is, so it may replace what a person made of an earlier attempt. */
function nameReplacedEdit({ journal, taskId, gates }: PlanRun, { file }: LinkedStep): void {
  const [earlier, last] = taskOf(journal.run, taskId)
    .writes.filter((write) => write.file === file)
    .slice(-2);
  if (!earlier || !last?.before || last.before.blob === earlier.after) return;
  gates.onNotice?.(
    `${file} had been edited by hand; that version is kept as ${runFolder(journal.run.runId)}/blobs/${last.before.blob}`,
  );
}

/** Asks once; the result is in `state`. Returns why nothing could be asked, if so. */
async function attempt(
  run: PlanRun,
  step: LinkedStep,
  state: StepState,
  material: Material,
): Promise<Stop | string | undefined> {
  const { journal, signal, models, budget } = run;
  const role = state.repair?.by === "planner" ? "planner" : state.attempts > step.max_retries ? "stronger" : "builder";
  const model = await (models[role] ?? models.builder)();
  const target = step.file === undefined ? undefined : readTextIfPresent(run.folder, step.file);
  const refusal = state.refusal && { ...state.refusal, reply: journal.blobs.text(state.refusal.reply) };
  const tiny = isTiny(model);
  const { text: shown, afresh } =
    role === "builder" ? chooseDraft(state, target, tiny, journal.blobs) : { text: target };
  const repair = state.repair?.reason;
  const mayRefer =
    !isSmall(model) && state.repair?.by === "builder" && state.output !== undefined && (await run.mayAskPlanner?.());
  const earlier = journal.run.attempts.filter((asked) => asked.task === run.taskId && asked.step === step.id);
  const failsAtEdits = state.attempts > 1 && earlier.slice(-2).every(({ problem }) => problem !== undefined);
  const fit = fitRequest(
    run,
    { ...material, step, target: shown, afresh, tiny, refusal, repair, mayRefer, failsAtEdits },
    model.contextTokens,
  );
  if ("problem" in fit) return fit.problem;
  const { editsOnly } = fit;

  async function assess(text: string): Promise<Assessment> {
    const elsewhere = mayRefer ? readElsewhere(text) : undefined;
    if (elsewhere !== undefined) return { elsewhere };
    const read =
      step.file === undefined
        ? readTextReply(text)
        : await readFileReply(text, { file: step.file, current: shown, editsOnly, asked: step.prompt });
    if ("problem" in read) return { problem: read.problem };
    const problem = await validateOutput(read.content, step.validation, step.file);
    if (problem !== undefined) return { problem };
    // A later attempt may start afresh from this text, even if no write ever backs it up.
    const over = target === undefined ? "" : journal.blobs.keep(target);
    return { accepted: { output: journal.blobs.keep(read.content), over } };
  }

  const { instructions, shared, own } = fit.request;
  const reply = await askModel(
    { journal, task: run.taskId, step: step.id, model, role, budget, parts: [instructions, shared, own] },
    {
      messages: [
        { role: "system", content: instructions },
        { role: "user", content: `${shared}\n\n${own}` },
      ],
      temperature: state.attempts % (step.max_retries + 1) === 0 ? temperatures.first : temperatures.later,
      expectedTokens: fit.expectedTokens,
      signal,
    },
    assess,
  );
  return reply.kind === "stop" ? reply : undefined;
}

/** What a reply says of a fault in another file. One that also changes its own file is a repair like any other. */
export function readElsewhere(text: string): string | undefined {
  const answer = readTextReply(text);
  if ("problem" in answer) return undefined;
  const bare = answer.content.replace(/^```\w*\n(?=ELSEWHERE)([^`]*)```$/, "$1");
  const said = /^[ \t*`]*ELSEWHERE[*`]*:[ *]*(.+)/ms.exec(bare)?.[1];
  return said && !/^(?:```|<{7})/m.test(bare) ? plainLine(said, 1000) : undefined;
}

interface ShownFile {
  /** The text of its file that the step is shown, if there is any. */
  text: string | undefined;
  /** The step's own work is left out of it. */
  afresh: boolean;
}

/**
 * A model that cannot repair copies whatever draft it sees. So a tiny model, or one whose repair left the failures as
 * they were, is shown the file as its step found it, and each attempt is a new try. Nobody else's edit is ever hidden.
 */
function chooseDraft(state: StepState, target: string | undefined, tiny: boolean, blobs: BlobStore): ShownFile {
  const { repair, repairs, found, output } = state;
  const repeated = new Set(repairs.map(withoutLines)).size < repairs.length;
  const afresh = repair !== undefined && (tiny || repeated) && versionOf(target) === output;
  return afresh ? { text: found ? blobs.text(found) : undefined, afresh } : { text: target, afresh };
}

const withoutLines = (failures: string): string => failures.replace(/:\d+/g, "");

export const sameFailures = (one: string, other: string): boolean => withoutLines(one) === withoutLines(other);
