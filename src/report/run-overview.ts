import { isDone } from "../formats/verdict.js";
import { isLive } from "../journal/find-run.js";
import type { RunState } from "../journal/run-state.js";
import type { Freshness } from "./freshness.js";

/** How a run stands. The terminal, `status`, the report and the board all take it from here. */
export interface RunOverview extends Freshness {
  /** `interrupted` was killed; like `stopped`, it carries on when it is run again. */
  state: "running" | "interrupted" | "stopped" | "ended" | "undone";
  /** The one word for it: its verdict while that holds, else `stale`, `replaced`, `nothing to do` or its state. */
  shown: string;
  stopReason?: string;
}

/** `freshness` is absent for a run that a later one of its plan or spec has replaced. */
export function overviewOf(root: string, run: RunState, freshness: Freshness | undefined): RunOverview {
  // The lock is the plan's or the spec's, so it tells nothing of a run that was replaced.
  if (run.phase === "open" && !freshness)
    return { state: "stopped", shown: "stopped", stopReason: "It was cut short, and a later run started over." };
  const state = run.phase !== "open" ? run.phase : isLive(root, run) ? "running" : "interrupted";
  if (state === "running") return { state, shown: state };
  // Nothing watches an earlier run, so its pass says nothing of today.
  if (state === "ended" && !freshness && isDone(run.verdict)) return { state, shown: "replaced" };
  const ended = freshness?.stale ? "stale" : hadNothingToDo(run) ? "nothing to do" : run.verdict;
  return { state, shown: (state === "ended" && ended) || state, stopReason: run.stopReason, ...freshness };
}

/** Every sprint had landed before the run began. */
export function hadNothingToDo({ kind, verdict, tasks }: RunState): boolean {
  return (
    kind === "spec" &&
    isDone(verdict) &&
    [...tasks.values()].every(({ startedAt, judgement }) => !startedAt && !judgement)
  );
}
