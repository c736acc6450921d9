import { plainLine } from "../../../formats/plain-text.js";
import { runFolder } from "../../../journal/read-journal.js";
import { type StepState, stepOf, taskOf } from "../../../journal/run-state.js";
import { faultOf } from "../../../journal/tell-person.js";
import { type Assessment, askModel } from "../../../models/ask-model.js";
import { estimateTokens, isSmall, isTiny, type Stop } from "../../../models/model.js";
import { readFileReply, readTextReply } from "../../../models/replies/read-reply.js";
import { scanFences } from "../../../models/replies/scan-fences.js";
import { validateOutput } from "../../../models/replies/validate-output.js";
import { readTextIfPresent } from "../../../workspace/read-text.js";
import { writeOutput } from "../../write-output.js";
import { chooseApproach, holdsOutput } from "./choose-approach.js";
import { fitRequest, focusFor, isAboutDocs } from "./fit-request.js";
import type { Material } from "./gather-material.js";
import type { LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";

const endOfBlock = "\n```\n";
const roomToGrow = 1000;

/** Where the user has set a stronger model, a step that retries gets its attempts a second time, there. */
export function hasAttemptsLeft({ models }: PlanRun, step: LinkedStep, { attempts, spare }: StepState): boolean {
  if (spare) return true;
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
  if (state.refusal) return end(faultOf(state.refusal.problem));
  return end(state.status === "accepted" ? editedMeanwhile : "it has no attempts left");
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
  const isSpent = state.attempts > step.max_retries && !state.spare;
  const role = state.repair?.by === "planner" ? "planner" : isSpent ? "stronger" : "builder";
  const model = await (models[role] ?? models.builder)();
  const { blobs } = journal;
  const target = step.file === undefined ? undefined : readTextIfPresent(run.folder, step.file);
  const holdsOwn = holdsOutput(run, state, isSmall(model));
  const earlier = journal.run.attempts.filter((asked) => asked.task === run.taskId && asked.step === step.id);
  const approach = chooseApproach({
    step,
    state,
    model,
    target,
    isOwn: holdsOwn && (role === "builder" || (role === "planner" && isSmall(model))),
    asked: earlier.length,
    blobs,
  });
  const { shown, temperature, spare } = approach;
  const isCandidate = spare !== undefined;
  const refusal = isCandidate
    ? undefined
    : state.refusal && { ...state.refusal, reply: blobs.text(state.refusal.reply) };
  const size = { tiny: isTiny(model), small: isSmall(model) };
  const mayRefer =
    !size.small && state.repair?.by === "builder" && state.output !== undefined && (await run.mayAskPlanner?.());
  const oftenRefused = state.attempts > 1 && earlier.slice(-2).every(({ problem }) => problem !== undefined);
  const aboutDocs = isAboutDocs([step.prompt, ...state.repairs]);
  const focus = size.small && shown && !oftenRefused ? await focusFor(step, shown, aboutDocs) : undefined;
  const fit = fitRequest(
    run,
    {
      ...material,
      ...approach,
      ...size,
      step,
      target: shown,
      focus,
      aboutDocs,
      isCandidate,
      refusal,
      mayRefer,
      oftenRefused,
    },
    model.contextTokens,
  );
  if ("problem" in fit) return fit.problem;
  const { editsOnly, definitionsOnly, seen } = fit;

  // What follows the code is talk, and half of a small model's reply. One that was refused may have needed to say more.
  const wasRefused = journal.run.attempts.some(({ problem }) => problem !== undefined);
  const mayRetry = step.on_failure === "retry_with_context" && step.max_retries > 0;
  const stop = definitionsOnly && mayRetry && !wasRefused ? endOfBlock : undefined;

  async function assess(said: string): Promise<Assessment> {
    const text = stop && scanFences(said).unclosed ? said + stop : said;
    const elsewhere = mayRefer ? readElsewhere(text) : undefined;
    if (elsewhere !== undefined) return { elsewhere };
    const read =
      step.file === undefined
        ? readTextReply(text)
        : await readFileReply(text, {
            file: step.file,
            current: shown,
            editsOnly,
            definitionsOnly,
            seen,
            asked: step.prompt,
          });
    if ("problem" in read) return { problem: read.problem };
    const problem = await validateOutput(read.content, step.validation, step.file);
    if (problem !== undefined) return { problem };
    // A later attempt may start afresh from this text, even if no write ever backs it up.
    const over = target === undefined ? "" : blobs.keep(target);
    const formatted = (holdsOwn && over !== state.output) || undefined;
    return { accepted: { output: blobs.keep(read.content), over, formatted, bySmallModel: size.small || undefined } };
  }

  const { instructions, shared, own } = fit.request;
  const reply = await askModel(
    {
      journal,
      task: run.taskId,
      step: step.id,
      model,
      role,
      budget,
      spare,
      parts: [instructions, shared, own].filter(Boolean),
    },
    {
      messages: [
        ...(instructions ? [{ role: "system", content: instructions } as const] : []),
        { role: "user", content: `${shared}\n\n${own}` },
      ],
      temperature,
      stop,
      // A small model may count on for ever, which would take the rest of its window.
      maxTokens: definitionsOnly ? roomToGrow + 2 * estimateTokens(seen ?? shown ?? "") : undefined,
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
