import { objectionsOf } from "../journal/tell-person.js";
import { interrupted } from "../models/ask-model.js";
import type { Stop } from "../models/model.js";
import type { Failure, Judgement } from "../proof/judgement.js";
import { findView } from "../workspace/page-views.js";
import { fullDisk } from "./lack-of-room.js";
import type { NextMove } from "./plan/engine/pick-repairs.js";
import type { PlanRun } from "./plan/engine/plan-run.js";

export type WorkResult = { kind: "done"; judgement: Judgement } | { kind: "failed"; reason: string } | Stop;

/** Whoever does a task: a plan's steps, or an agent. */
interface Worker {
  /** Does what the journal has pending. A result ends the task with nothing judged. */
  work(): Promise<Exclude<WorkResult, { kind: "done" }> | undefined>;
  judge(): Promise<Judgement>;
  /** Undefined when no attempt is left. */
  planRepair(failures: Failure[], judgement: Judgement): NextMove | Promise<NextMove>;
}

/** Has work done, judged, and repaired while attempts last. It carries on from wherever the journal is. */
export async function workUntilProven(
  { journal, taskId, signal }: Pick<PlanRun, "journal" | "taskId" | "signal">,
  worker: Worker,
): Promise<WorkResult> {
  for (;;) {
    const end = await worker.work();
    if (end) return end;

    const judgement = await judgeWork({ journal, taskId, signal }, () => worker.judge());
    if ("kind" in judgement) return judgement;
    if (judgement.verdict !== "FAIL") return { kind: "done", judgement };

    const move = await worker.planRepair(judgement.failures, judgement);
    if (move && "question" in move) journal.append({ type: "repair_stalled", task: taskId, ...move });
    if (move && "amendment" in move) journal.append({ type: "plan_amended", task: taskId, ...move });
    if (!move || !("steps" in move)) return { kind: "failed", reason: objectionsOf(judgement) };
    journal.append({ type: "repair_started", task: taskId, ...move });
  }
}

/** Records a judgement, unless it says nothing about the work: its gates were cut short, or could not write. */
export async function judgeWork(
  { journal, taskId, signal }: Pick<PlanRun, "journal" | "taskId" | "signal">,
  judge: () => Promise<Judgement | Stop>,
): Promise<Judgement | Stop> {
  const judgement = await judge().catch(unlessAborted(signal));
  if (!judgement || signal.aborted) return interrupted;
  if ("kind" in judgement) return judgement;
  recordJudgement(journal, taskId, judgement);
  return (judgement.verdict === "FAIL" && fullDisk(journal.root)) || judgement;
}

/** For `catch`: work that the signal cut short has no result, and any other fault is thrown on. */
export function unlessAborted(signal: AbortSignal): (thrown: unknown) => undefined {
  return (thrown) => {
    if (!signal.aborted) throw thrown;
  };
}

export function recordJudgement(
  journal: PlanRun["journal"],
  task: string,
  { failures, ...judgement }: Judgement,
): void {
  // The cache lets go of a view in time, and a run's report must not.
  for (const { before, after } of judgement.criteria.flatMap(({ trials = [] }) =>
    trials.flatMap(({ views }) => views ?? []),
  )) {
    for (const bytes of [before, after].map((id) => id && findView(id))) if (bytes) journal.blobs.keep(bytes);
  }
  journal.append({ type: "task_judged", task, judgement });
}
