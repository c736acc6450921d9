// Tests can be met by wrong code, and more easily with each try. So a doubted pass is held against other candidates.
import { plainLine } from "../../../formats/plain-text.js";
import type { Answers } from "../../../journal/events.js";
import { type Candidate, type StepState, type TaskState, taskOf } from "../../../journal/run-state.js";
import { isTestFile, languageOf } from "../../../languages/index.js";
import { checkBudget } from "../../../models/ask-model.js";
import { isSmall } from "../../../models/model.js";
import { answerCalls } from "../../../proof/agreement/answer-calls.js";
import { furtherCalls } from "../../../proof/agreement/further-calls.js";
import { type Judgement, withCheck } from "../../../proof/judgement.js";
import { readBytes } from "../../../workspace/read-text.js";
import { versionOf } from "../../write-output.js";
import { holdsOutput } from "./choose-approach.js";
import type { LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";

/** The doubted one included. */
const most = { candidates: 4, passing: 3 };

type Writer = StepState & { file: string };
type Passing = Required<Candidate>;

/** Weighs the candidate that was just judged. True when another is to be written, or an earlier one put back. */
export async function compareCandidates(
  run: PlanRun,
  steps: ReadonlyMap<number, LinkedStep>,
  judgement: Judgement,
): Promise<boolean> {
  const task = taskOf(run.journal.run, run.taskId);
  const lastWriters = new Map([...steps.values()].map((step) => [step.file, step]));
  const writers = [...lastWriters.values()]
    .filter(({ on_failure, max_retries }) => on_failure === "retry_with_context" && max_retries > 0)
    .flatMap(({ id }) => task.steps.get(id) ?? [])
    .filter((step): step is Writer => step.file !== undefined && step.status === "completed");
  const open = writers.find(({ comparison }) => comparison && !comparison.chosen);
  if (open && (await weigh(run, open, judgement))) return true;
  if (judgement.verdict === "FAIL") return false;
  for (const writer of writers)
    if ((await isDoubted(run, writer, judgement)) && (await weigh(run, writer, judgement))) return true;
  return false;
}

/** A first try that passes is clearly right, unless deep proof finds its file weakly tested or fitted to the tests. */
async function isDoubted(run: PlanRun, step: Writer, { checks, deep }: Judgement): Promise<boolean> {
  const { id, file, comparison, drafts } = step;
  if (comparison || isTestFile(file) || !languageOf(file)?.caller || !holdsOutput(run, step, true)) return false;
  const isFitted = checks.some((one) => one.name === "code_not_fitted" && one.findings?.some((at) => at.file === file));
  const isWeak = [...(deep?.survivors ?? []), ...(deep?.unexecuted ?? [])].some((one) => one.file === file);
  const author = run.journal.run.attempts.findLast((one) => one.task === run.taskId && one.step === id);
  if (!(drafts.length > 0 || isFitted || isWeak) || author?.role !== "builder") return false;
  return isSmall(await run.models.builder());
}

async function weigh(run: PlanRun, step: Writer, { verdict }: Judgement): Promise<boolean> {
  const { folder, journal, taskId, gates, signal } = run;
  const { file, found, output = "" } = step;
  const earlier = step.comparison?.candidates ?? [];
  const calls =
    earlier[0]?.answers?.map(({ call }) => call) ??
    (await furtherCalls(folder, file, found ? journal.blobs.text(found) : ""));
  const passes = verdict !== "FAIL" && !step.refusal;
  const options = { ...gates, root: journal.root, signal };
  const answers = passes ? await answerCalls(folder, file, calls, options) : undefined;
  if (signal.aborted) return true;
  if (earlier.length === 0 && !answers?.some(({ result }) => result !== undefined)) return false;

  const passing = passingOf([...earlier, { output, answers }]);
  const [best = { output, answers: [] }] = passing.toSorted((a, b) => support(b, passing) - support(a, passing));
  const isConfirmed = passing.some((other) => other !== best && differences(best.answers, other.answers).length === 0);
  const isOver = passing.length === most.passing || earlier.length + 1 === most.candidates;
  const isEdited = !holdsOutput(run, step, true);
  const ends = isConfirmed || isOver || isEdited || checkBudget(journal.run, run.budget);
  // Equals are not swapped, which would cost another run of the gates.
  const stays = isEdited || (answers && differences(best.answers, answers).length === 0);
  const chosen = ends ? { output: stays ? output : best.output, over: versionOf(readBytes(folder, file)) } : undefined;
  journal.append({ type: "candidate_weighed", task: taskId, step: step.id, answers, chosen });
  return step.status !== "completed";
}

const passingOf = (candidates: Candidate[]): Passing[] =>
  candidates.filter((one): one is Passing => one.answers !== undefined);

/** How many of its results the passing candidates share, its own among them. */
function support({ answers }: Passing, all: Passing[]): number {
  const shared = (other: Passing) => answers.filter(({ result }, at) => result && result === other.answers[at]?.result);
  return all.flatMap(shared).length;
}

function differences(ours: Answers, theirs: Answers): { call: string; result: string; other: string }[] {
  return ours.flatMap(({ call, result }, at) => {
    const other = theirs[at]?.result;
    return result === undefined || other === undefined || result === other ? [] : { call, result, other };
  });
}

/** Adds what the comparisons showed. It is a concern and never a fault, since nobody knows which result is right. */
export function withAgreement(judgement: Judgement, { steps }: TaskState): Judgement {
  const findings = [...steps.values()].flatMap(({ file, comparison, drafts, output }) => {
    const passing = passingOf(comparison?.candidates ?? []);
    const chosen = passing.find((one) => one.output === comparison?.chosen && one.output === output);
    if (!comparison || !chosen) return [];
    const [differing] = passing.flatMap(({ answers }) => differences(chosen.answers, answers));
    const tries = drafts.length + comparison.candidates.length;
    const answered = chosen.answers.filter(({ result }) => result !== undefined).length;
    const says = differing
      ? `\`${differing.call}\` gives ${differing.result}, but ${differing.other} in another candidate that passes the tests too; add a test that says which is right`
      : passing.length > 1
        ? `${passing.length} candidates pass the tests, and agree on ${answered} further inputs`
        : `only 1 of ${tries} candidates passes the tests, so it may do so by luck; read it`;
    return { holds: !differing && passing.length > 1, line: plainLine(`${file}: ${says}`, 1000) };
  });
  if (findings.length === 0) return judgement;
  const doubts = findings.filter(({ holds }) => !holds);
  const evidence = (doubts.length > 0 ? doubts : findings).map(({ line }) => line).join("\n");
  return withCheck(judgement, { name: "candidates_agree", status: doubts.length > 0 ? "WARN" : "PASS", evidence });
}
