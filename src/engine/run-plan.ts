import { type Check, verdictOf } from "../formats/verdict.js";
import { type TaskState, taskOf } from "../journal/run-state.js";
import type { Stop } from "../models/model.js";
import type { Judgement } from "../proof/judgement.js";
import { interrupted } from "./ask-model.js";
import { fullDisk } from "./lack-of-room.js";
import { type LinkedStep, linkSteps } from "./link-steps.js";
import { pickRepairs } from "./pick-repairs.js";
import type { PlanRun } from "./plan-run.js";
import { runSteps } from "./run-steps.js";

export type PlanResult = { kind: "done"; judgement: Judgement } | { kind: "failed"; reason: string } | Stop;

/** Runs the steps, has the work judged, and repairs it while attempts last. It carries on from wherever the journal is. */
export async function runPlan(run: PlanRun, { repair = true }: { repair?: boolean } = {}): Promise<PlanResult> {
  const { journal, taskId } = run;
  const steps = linkSteps(run.plan, run.folder);
  journal.append({ type: "task_planned", task: taskId, steps: outlinesOf(run, steps) });
  const task = taskOf(journal.run, taskId);

  for (;;) {
    const stop = await runSteps(run, steps);
    if (stop) return stop;
    const reason = whyUnfinished(task);
    if (reason !== undefined) return { kind: "failed", reason };

    const judgement = await judgeWork(run, task);
    if (!judgement) return interrupted;
    if (judgement.verdict !== "FAIL") return { kind: "done", judgement };

    // Gates that could not write say nothing about the work, and must cost no attempt.
    const full = fullDisk(journal.root);
    if (full) return full;

    const repairs = repair ? pickRepairs(run, steps, judgement.failures) : undefined;
    if (!repairs) return { kind: "failed", reason: whyRefused(judgement) };
    journal.append({ type: "repair_started", task: taskId, ...repairs });
  }
}

function outlinesOf({ plan }: PlanRun, steps: ReadonlyMap<number, LinkedStep>) {
  return plan.steps
    .flatMap(({ id }) => steps.get(id) ?? [])
    .map(({ id, type, description, needs, file, hash }) => ({ id, type, description, dependsOn: needs, file, hash }));
}

function whyUnfinished(task: TaskState): string | undefined {
  const steps = [...task.steps.values()];
  const failed = steps.filter(({ status }) => status === "failed");
  if (failed.length === 0 && steps.some(({ status }) => status === "completed")) return undefined;
  const causes = failed.length > 0 ? failed : steps;
  const lines = causes.slice(0, 10).map(({ id, status, reason }) => `step ${id} ${status}: ${reason}`);
  return [...lines, ...(causes.length > 10 ? [`and ${causes.length - 10} more`] : [])].join("\n");
}

/** Undefined when the run was interrupted, since gates that were cut short say nothing about the work. */
async function judgeWork({ judge, journal, signal }: PlanRun, task: TaskState): Promise<Judgement | undefined> {
  const judged = await judge().catch((thrown: unknown) => {
    if (!signal.aborted) throw thrown;
  });
  if (!judged || signal.aborted) return undefined;
  const judgement = withSkips(judged, task);
  recordJudgement(journal, task.id, judgement);
  return judgement;
}

export function recordJudgement(
  journal: PlanRun["journal"],
  task: string,
  { failures, ...judgement }: Judgement,
): void {
  journal.append({ type: "task_judged", task, judgement });
}

/** A skipped step is work that was asked for and not done, whatever the gates say. */
export function withSkips(judgement: Judgement, task: TaskState): Judgement {
  const skipped = [...task.steps.values()].filter(({ status }) => status === "skipped");
  if (skipped.length === 0) return judgement;
  const evidence = skipped.map(({ id, reason }) => `step ${id} was skipped: ${reason}`).join("\n");
  const checks: Check[] = [...judgement.checks, { name: "steps_completed", status: "WARN", evidence }];
  return { ...judgement, checks, verdict: verdictOf(checks) };
}

function whyRefused({ checks }: Judgement): string {
  const failed = checks.filter(({ status }) => status === "FAIL");
  return failed.map(({ name, evidence }) => `${name}: ${evidence}`).join("\n");
}
