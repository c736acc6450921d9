import { askModel, replyOf } from "../engine/ask-model.js";
import { plannerStep } from "../journal/events.js";
import { taskOf } from "../journal/run-state.js";
import type { Model, ModelRequest, Reply, Stop } from "../models/model.js";
import type { SpecRun } from "./spec-run.js";

/** Asks the planner about a task. What it had answered before a crash is played back first, and not paid for twice. */
export function plannerAsker(
  { journal, budget, signal }: SpecRun,
  task: string,
  model: Model,
): (request: ModelRequest) => Promise<Reply | Stop> {
  const count = taskOf(journal.run, task).steps.get(plannerStep)?.attempts ?? 0;
  const all = journal.run.attempts.filter((attempt) => attempt.task === task && attempt.step === plannerStep);
  const answered = all.slice(all.length - count);
  return async (request) => {
    const known = answered.shift();
    if (known) return replyOf(journal, known);
    return askModel({ journal, task, step: plannerStep, model, role: "planner", budget }, { ...request, signal });
  };
}
