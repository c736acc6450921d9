import { type StepState, stepOf, type TaskState, taskOf } from "../../../journal/run-state.js";
import { cancelsOthers, type Stop } from "../../../models/model.js";
import { drive } from "../../../schedule/drive.js";
import { createSchedule, type JobOutcome } from "../../../schedule/schedule.js";
import { type WorkResult, workUntilProven } from "../../work-until-proven.js";
import { materialGatherer } from "./gather-material.js";
import { type LinkedStep, linkSteps } from "./link-steps.js";
import { pickRepairs } from "./pick-repairs.js";
import type { PlanRun } from "./plan-run.js";
import { remarkOnSteps } from "./remark-on-steps.js";
import { runStep } from "./run-step.js";

/** Runs the steps, has the work judged, and repairs it while attempts last. It carries on from wherever the journal is. */
export async function runPlan(run: PlanRun, { repair = true }: { repair?: boolean } = {}): Promise<WorkResult> {
  const { journal, taskId } = run;
  const steps = recordSteps(run);
  const task = taskOf(journal.run, taskId);

  return workUntilProven(run, {
    async work() {
      const written = task.writes.length;
      const stop = await runSteps(run, steps);
      if (stop) return stop;
      // While one step blames another file, that file's own step may have mended it.
      const reason = (task.writes.length === written ? task.question : undefined) ?? whyUnfinished(task);
      return reason === undefined ? undefined : { kind: "failed", reason };
    },
    judge: async () => run.judge(await remarkOnSteps(task, run)),
    planRepair: (_failures, judgement) => (repair ? pickRepairs(run, steps, judgement) : undefined),
  });
}

/** Tells the journal the plan's steps. One that has not changed keeps its state. */
export function recordSteps({ plan, folder, journal, taskId }: PlanRun): Map<number, LinkedStep> {
  const linked = linkSteps(plan, folder);
  const steps = plan.steps
    .flatMap(({ id }) => linked.get(id) ?? [])
    .map(({ id, type, description, needs, file, hash }) => ({ id, type, description, dependsOn: needs, file, hash }));
  journal.append({ type: "task_planned", task: taskId, steps });
  return linked;
}

function whyUnfinished(task: TaskState): string | undefined {
  const steps = [...task.steps.values()];
  const failed = steps.filter(({ status }) => status === "failed");
  if (failed.length === 0 && steps.some(({ status }) => status === "completed")) return undefined;
  const causes = failed.length > 0 ? failed : steps;
  const lines = causes.slice(0, 10).map(({ id, status, reason }) => `step ${id} ${status}: ${reason}`);
  return [...lines, ...(causes.length > 10 ? [`and ${causes.length - 10} more`] : [])].join("\n");
}

const isOpen = ({ status }: StepState): boolean => status === "pending" || status === "accepted";

/** Runs every step that has not ended. Returns why the run has to stop, if it does. */
async function runSteps(run: PlanRun, steps: ReadonlyMap<number, LinkedStep>): Promise<Stop | undefined> {
  const task = taskOf(run.journal.run, run.taskId);
  const halts = (step: LinkedStep): boolean => step.on_failure === "halt" && stepOf(task, step.id).status === "failed";
  if ([...steps.values()].some(halts)) return undefined;

  const needsModel = [...task.steps.values()].some(({ status }) => status === "pending");
  const halting = new AbortController();
  const cancellable = { ...run, signal: AbortSignal.any([run.signal, halting.signal]) };
  const gather = materialGatherer(run);
  let stop: Stop | undefined;

  async function start(id: number): Promise<JobOutcome> {
    const [step, state] = [steps.get(id), stepOf(task, id)];
    if (step && isOpen(state)) {
      const stopped = await runStep(cancellable, step, () => gather(step)).catch((thrown: unknown) => {
        halting.abort();
        throw thrown;
      });
      if (!halting.signal.aborted) stop ??= stopped;
      if ((stopped && cancelsOthers(stopped)) || halts(step)) halting.abort();
    }
    if (stop || halting.signal.aborted) return "halted";
    return state.status === "completed" || state.status === "skipped" ? state.status : "failed";
  }

  const inPlanOrder = run.plan.steps.flatMap(({ id }) => steps.get(id) ?? []);
  await drive(createSchedule(inPlanOrder, "longest-chain"), {
    slots: needsModel ? (await run.models.builder()).slots : 1,
    start,
    drop(step, status) {
      if (!isOpen(stepOf(task, step))) return;
      run.journal.append({
        type: "step_ended",
        task: run.taskId,
        step,
        status,
        reason: "a step that it needs did not complete",
      });
    },
  });
  return stop;
}
