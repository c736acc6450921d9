// Tests can be met by wrong code, and more easily with each try. So a doubted pass is held against other candidates.
import { isDeepStrictEqual } from "node:util";
import type { Answers } from "../../../journal/events.js";
import { type Candidate, stepOf, taskOf } from "../../../journal/run-state.js";
import { isTestFile, languageOf } from "../../../languages/index.js";
import { checkBudget } from "../../../models/ask-model.js";
import { isSmall } from "../../../models/model.js";
import { answerCalls } from "../../../proof/agreement/answer-calls.js";
import type { Example } from "../../../proof/agreement/find-examples.js";
import { furtherCalls, givenExamples, type Written } from "../../../proof/agreement/further-calls.js";
import type { Judgement } from "../../../proof/judgement.js";
import { readBytes } from "../../../workspace/read-text.js";
import { versionOf } from "../../write-output.js";
import { holdsOutput } from "./choose-approach.js";
import type { LinkedStep } from "./link-steps.js";
import { lastWriters, type Writer } from "./pick-repairs.js";
import type { PlanRun } from "./plan-run.js";
import { agree, misses, rankCandidates } from "./rank-candidates.js";

/** The doubted one included. A missed example is worth more tries than a lack of agreement. */
const most = { candidates: 4, passing: 3, whileMissing: 7 };

/** Weighs the candidate that was just judged. True when another is to be written, or an earlier one put back. */
export async function compareCandidates(
  run: PlanRun,
  steps: ReadonlyMap<number, LinkedStep>,
  judgement: Judgement,
): Promise<boolean> {
  const task = taskOf(run.journal.run, run.taskId);
  const lastSteps = new Map([...steps.values()].map(({ file, id }) => [file, id]));
  const writers = lastWriters(steps, task).filter(
    ({ id, file, on_failure, max_retries }) =>
      lastSteps.get(file) === id && on_failure === "retry_with_context" && max_retries > 0,
  );
  const open = writers.find(({ id }) => stepOf(task, id).comparison && !stepOf(task, id).comparison?.chosen);
  if (open && (await weigh(run, open, judgement))) return true;
  if (judgement.verdict === "FAIL") return false;
  for (const writer of writers)
    if ((await isDoubted(run, writer, judgement)) && (await weigh(run, writer, judgement))) return true;
  return false;
}

/** A first try that passes is clearly right, unless deep proof finds fault with its file or it misses an example. */
async function isDoubted(run: PlanRun, writer: Writer, { checks, deep }: Judgement): Promise<boolean> {
  const { id, file } = writer;
  const state = stepOf(taskOf(run.journal.run, run.taskId), id);
  if (state.comparison || isTestFile(file) || !languageOf(file)?.caller || !holdsOutput(run, state, true)) return false;
  const author = run.journal.run.attempts.findLast((one) => one.task === run.taskId && one.step === id);
  if (author?.role !== "builder" || !isSmall(await run.models.builder())) return false;
  const isFitted = checks.some((one) => one.name === "code_not_fitted" && one.findings?.some((at) => at.file === file));
  const isWeak = [...(deep?.survivors ?? []), ...(deep?.unexecuted ?? [])].some((one) => one.file === file);
  if (state.repairs.length > 0 || isFitted || isWeak) return true;
  const examples = (await givenExamples(writtenBy(run, writer))).filter(({ stated }) => stated !== undefined);
  return misses(await answer(run, file, examples)).length > 0;
}

async function weigh(run: PlanRun, writer: Writer, { verdict }: Judgement): Promise<boolean> {
  const { folder, journal, taskId } = run;
  const { id, file } = writer;
  const step = stepOf(taskOf(journal.run, taskId), id);
  const { output = "" } = step;
  const earlier = step.comparison?.candidates ?? [];
  const first = earlier[0]?.answers;
  const calls = first?.map(({ call }) => ({ call })) ?? (await furtherCalls(writtenBy(run, writer)));
  const given = verdict !== "FAIL" && !step.refusal ? await answer(run, file, calls) : undefined;
  // Every candidate is held to the same examples.
  const answers = given?.map((one, at) => ({ ...one, stated: (first ?? given)[at]?.stated }));
  if (!first && !answers?.some(({ result, stated }) => (result ?? stated) !== undefined)) return false;

  const { best, isSettled } = decide([...earlier, { output, answers }]);
  const isEdited = !holdsOutput(run, step, true);
  const kept = isEdited ? output : best;
  const ends = isSettled || isEdited || checkBudget(journal.run, run.budget) !== undefined;
  const chosen = ends ? { output: kept, over: versionOf(readBytes(folder, file)) } : undefined;
  journal.append({ type: "candidate_weighed", task: taskId, step: id, answers, chosen });
  return !ends || kept !== output;
}

/** The output to keep so far, and whether to stop drawing. The last candidate is the one in the file. */
function decide(candidates: Candidate[]): { best: string; isSettled: boolean } {
  const leading = rankCandidates(candidates);
  const [best = { output: "", answers: [] }, ...others] = leading;
  const isSettled =
    misses(best.answers).length > 0
      ? candidates.length >= most.whileMissing
      : others.some(({ answers }) => agree(best.answers, answers)) ||
        leading.length >= most.passing ||
        candidates.length >= most.candidates;
  // Equals are not swapped, which would cost another run of the gates.
  const equal = leading.find((one) => one === candidates.at(-1) && isDeepStrictEqual(one.answers, best.answers));
  return { best: (equal ?? best).output, isSettled };
}

function writtenBy({ folder, journal, taskId, plan, sprint }: PlanRun, { id, file, prompt }: Writer): Written {
  const { found } = stepOf(taskOf(journal.run, taskId), id);
  const task = [plan.context.objective, ...(sprint?.criteria.map(({ text }) => text) ?? []), prompt].join("\n");
  return { folder, file, before: found ? journal.blobs.text(found) : "", task };
}

function answer({ folder, journal, gates, signal }: PlanRun, file: string, calls: Example[]): Promise<Answers> {
  return answerCalls(folder, file, calls, { ...gates, root: journal.root, signal });
}
