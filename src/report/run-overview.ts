import { isDone } from "../formats/verdict.js";
import { isLive } from "../journal/find-run.js";
import { type RunState, type StepState, type TaskState, takesTurns } from "../journal/run-state.js";
import type { Freshness } from "./freshness.js";

/** How a run stands. The terminal, `status`, the report and the board all take it from here. */
export interface RunOverview extends Freshness {
  /** `interrupted` was killed; like `stopped`, it carries on when it is run again. A `detached` one is out of sight. */
  state: "running" | "interrupted" | "stopped" | "detached" | "ended" | "undone";
  /** The one word for it: its verdict while that holds, else `stale`, `replaced`, `nothing to do` or its state. */
  shown: string;
  stopReason?: string;
  stopFix?: string;
}

/** `freshness` is absent for a run that a later one of its plan or spec has replaced. */
export function overviewOf(root: string, run: RunState, freshness: Freshness | undefined): RunOverview {
  if (isLive(root, run)) return { state: "running", shown: "running" };
  const state = run.phase === "open" ? "interrupted" : run.phase;
  if (state === "interrupted" && !freshness)
    return { state: "stopped", shown: "stopped", stopReason: "It was cut short, and a later run started over." };
  if (freshness?.onFleet && state !== "undone") {
    const stopReason = "A fleet has this run, and no command here follows it. This is how it was last seen.";
    return { state: "detached", shown: "with a fleet", stopReason, ...freshness };
  }
  // Nothing watches an earlier run, so its pass says nothing of today.
  if (state === "ended" && !freshness && isDone(run.verdict)) return { state, shown: "replaced" };
  const ended = freshness?.stale ? "stale" : hadNothingToDo(run) ? "nothing to do" : run.verdict;
  const stop = { stopReason: run.stopReason, stopFix: freshness && run.stopFix };
  return { state, shown: (state === "ended" && ended) || state, ...stop, ...freshness };
}

export type StepStatus = Exclude<StepState["status"], "accepted"> | "running" | "sent back" | "unknown";

/** How a step stands. To the journal, `completed` says only that it wrote something, and `pending` that it did not end. */
export function statusOfStep(
  { attempts }: RunState,
  state: RunOverview["state"],
  { id: task, end }: TaskState,
  step: StepState,
): StepStatus {
  const status = step.status === "accepted" ? "completed" : step.status;
  // The one step of such a builder is at work for as long as its sprint is.
  const isWhole = takesTurns(step);
  if (!end && (step.asking || isWhole))
    return state === "running" ? "running" : state === "detached" ? "unknown" : "pending";
  if (end && status === "pending") return step.attempts > 0 && !isDone(end.verdict) ? "failed" : "not_run";
  if (status !== "completed" || isDone(end?.verdict)) return status;
  const isSentBack = isWhole || attempts.findLast((one) => one.step === step.id && one.task === task)?.sentBack;
  return isSentBack ? "sent back" : status;
}

/** Every sprint had landed before the run began. */
export function hadNothingToDo({ kind, verdict, tasks }: RunState): boolean {
  return (
    kind === "spec" &&
    isDone(verdict) &&
    [...tasks.values()].every(({ startedAt, judgement }) => !startedAt && !judgement)
  );
}
