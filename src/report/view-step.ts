import { error, Refusal } from "../formats/diagnostic.js";
import { BlobStore } from "../journal/blob-store.js";
import { type Attempt, describeAnswer } from "../journal/run-state.js";
import { diffBlobs, readHistory } from "./read-history.js";
import { openRun } from "./view-run.js";

export interface StepDetail {
  /** Oldest first, with the text of each prompt and reply. */
  attempts: (Omit<Attempt, "prompt"> & { number: number; prompt: string; turn?: CallView[] })[];
  /** A request that has not been answered. */
  asking?: { at: string; model: string; prompt: string };
  /** Why the step failed, or why it is being asked again. */
  failure?: string;
  file?: string;
  /** The hunks of each of its writes in turn, also of one that was rolled back. */
  diff?: string;
}

/** A tool call of a conversation's turn. One that ended the sprint, or is still running, has no result. */
export interface CallView {
  label: string;
  input: string;
  result?: string;
  failed: boolean;
}

/** What one step was asked, what came back and what it wrote. Step 0 is a sprint's planner. */
export function viewStep(root: string, runId: string, taskId: string, stepId: number): StepDetail {
  const run = openRun(root, runId);
  const isOurs = ({ task, step }: { task: string; step: number }): boolean => task === taskId && step === stepId;
  const step = run.tasks.get(taskId)?.steps.get(stepId);
  const attempts = run.attempts.filter(isOurs);
  if (!step && attempts.length === 0) throw new Refusal(error("step_not_found", `${taskId} has no step ${stepId}`));

  const blobs = new BlobStore(root, runId);
  const textOf = (prompt: string[]): string => prompt.map((id) => blobs.text(id)).join("\n\n");
  const { writes } = readHistory(root, runId);
  const diffs = new Set(writes.filter(isOurs).map(({ write }) => diffBlobs(blobs, write)));
  return {
    attempts: attempts.map((attempt, index) => ({
      ...attempt,
      number: index + 1,
      prompt: textOf(attempt.prompt),
      reply: blobs.text(attempt.reply),
      turn: callsOf(blobs, attempt),
    })),
    asking: step?.asking && { ...step.asking, prompt: textOf(step.asking.prompt) },
    failure: step?.reason ?? step?.refusal?.problem ?? step?.repair?.reason,
    file: step?.file,
    diff: diffs.size > 0 ? [...diffs].join("\n") : undefined,
  };
}

function callsOf(blobs: BlobStore, { calls, answers = [] }: Attempt): CallView[] | undefined {
  return calls?.map(({ name, input }, at) => {
    const answer = answers[at];
    return {
      label: answer ? describeAnswer(answer) : name,
      input: blobs.text(input),
      result: answer && blobs.text(answer.result),
      failed: answer !== undefined && answer.outcome !== "ok",
    };
  });
}
