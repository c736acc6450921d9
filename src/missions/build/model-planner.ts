import { Agent } from "../../agents/agent.js";
import type { Budget } from "../../config/settings.js";
import { interrupted } from "../../engine/ask-model.js";
import { estimatePrompt, isTiny, type Model } from "../../models/model.js";
import type { BuildRecord } from "./build-record.js";
import type { Planner } from "./planner.js";
import { budgetLeft, checkPlanningBudget } from "./planning-budget.js";

/** With no known window, this still keeps the repository from drowning the request. */
const assumedWindow = 16_384;
const longestTimer = 2 ** 31 - 1;

/** A model as the planner: held to its window and the budget, with what it spends on the record. */
export function modelPlanner(model: Model, record: BuildRecord, budget: Budget, signal?: AbortSignal): Planner {
  return {
    contextTokens: model.contextTokens ?? assumedWindow,
    knownWindow: model.contextTokens,
    isTiny: isTiny(model),
    // An agent has tools of its own.
    canLook: !isTiny(model) && !(model instanceof Agent),
    async ask(request) {
      const spent = checkPlanningBudget(record, budget);
      if (spent) return spent;
      const size = estimatePrompt(request.messages);
      if (model.contextTokens !== undefined && size >= model.contextTokens) {
        const reason = `planning needs about ${size} tokens, and the planner's window is ${model.contextTokens}`;
        return { kind: "stop", code: "request_too_large", reason, fix: "give the planner a larger window" };
      }
      const { minutes } = budgetLeft(record, budget);
      const timer = minutes ? AbortSignal.timeout(Math.min(Math.ceil(minutes * 60_000), longestTimer)) : undefined;
      const reply = await model.ask({ ...request, signal: AbortSignal.any([signal ?? [], timer ?? []].flat()) });
      if (reply.kind === "stop") {
        if (!timer?.aborted) return signal?.aborted ? interrupted : reply;
        const reason = `planning has used the budget of ${budget.minutes} minutes`;
        return { kind: "stop", code: "budget_spent", reason, fix: "raise --max-minutes" };
      }
      const { usage, usd, milliseconds } = reply;
      record.save({ spent: [...record.state.spent, { model: reply.model, usage, usd, milliseconds }] });
      return reply;
    },
  };
}
