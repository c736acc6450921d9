import { headlineOf } from "../builders/tools/tool.js";
import { error, Refusal } from "../formats/diagnostic.js";
import { isRecord } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { BlobStore } from "../journal/blob-store.js";
import type { Attempt } from "../journal/run-state.js";
import { faultOf, troubleOf } from "../journal/tell-person.js";
import { withExitCode } from "./read-history.js";
import { openRun } from "./view-run.js";

export interface StepDetail {
  /** Oldest first, with the text of each prompt and reply. */
  attempts: (Omit<Attempt, "prompt" | "calls"> & { prompt: string; calls: CallView[] })[];
  /** A request that has not been answered. */
  asking?: { at: string; model: string; prompt: string };
  /** Why the step failed. */
  failure?: string;
}

/** A tool call of a conversation's turn. One that ended the sprint, or is still running, has no result. */
export interface CallView {
  headline: string;
  input: string;
  result?: string;
  trouble?: string;
  objections?: string;
}

/** What one step was asked, and what came back. Step 0 is a sprint's planner. */
export function viewStep(root: string, runId: string, taskId: string, stepId: number): StepDetail {
  const run = openRun(root, runId);
  const step = run.tasks.get(taskId)?.steps.get(stepId);
  const attempts = run.attempts.filter((attempt) => attempt.task === taskId && attempt.step === stepId);
  if (!step && attempts.length === 0) throw new Refusal(error("step_not_found", `the run has no such step ${stepId}`));

  const blobs = new BlobStore(root, runId);
  const textOf = (prompt: string[]): string => prompt.map((id) => blobs.text(id)).join("\n\n");
  return {
    attempts: attempts.map((attempt) => ({
      ...attempt,
      prompt: textOf(attempt.prompt),
      reply: blobs.text(attempt.reply),
      problem: attempt.problem && faultOf(attempt.problem),
      calls: callsOf(blobs, attempt),
    })),
    asking: step?.asking && { ...step.asking, prompt: textOf(step.asking.prompt) },
    failure: step?.reason,
  };
}

function callsOf(blobs: BlobStore, { calls = [], answers = [] }: Attempt): CallView[] {
  return calls.map((call, at) => {
    const [input, answer] = [blobs.text(call.input), answers[at]];
    return {
      headline: headlineOf({ ...call, input }),
      input: listArguments(input),
      result: answer && blobs.text(answer.result),
      trouble: answer && troubleOf(withExitCode(blobs, answer)),
      objections: answer?.objections,
    };
  });
}

/** As JSON, a file's content would be one line full of escapes. */
function listArguments(input: string): string {
  const { value } = parseJson(input, "");
  if (!isRecord(value)) return input;
  const lines = Object.entries(value).map(([name, given]) => {
    const text = typeof given === "string" ? given : JSON.stringify(given);
    return `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
  });
  return lines.join("\n");
}
