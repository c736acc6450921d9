import { type StepState, stepOf, taskOf } from "../journal/run-state.js";
import { cancelsOthers, type Stop } from "../models/model.js";
import { drive } from "../schedule/drive.js";
import { createSchedule, type JobOutcome } from "../schedule/schedule.js";
import { materialGatherer } from "./gather-material.js";
import type { LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";
import { runStep } from "./run-step.js";

const isOpen = ({ status }: StepState): boolean => status === "pending" || status === "accepted";

/** Runs every step that has not ended. Returns why the run has to stop, if it does. */
export async function runSteps(run: PlanRun, steps: ReadonlyMap<number, LinkedStep>): Promise<Stop | undefined> {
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
