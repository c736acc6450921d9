import { Agent } from "../../builders/agent/agent.js";
import type { Budget } from "../../config/settings.js";
import { sumUsage } from "../../journal/run-state.js";
import { accountOf, checkBudget, interrupted } from "../../models/ask-model.js";
import { abortAfterMinutes, estimatePrompt, isSmall, isTiny, type Model } from "../../models/model.js";
import type { BuildRecord } from "./build-record.js";
import type { Planner } from "./planning.js";

/** With no known window, this still keeps the repository from drowning the request. */
const assumedWindow = 16_384;

/** A model as the planner: held to its window and the budget, with what it spends on the record. */
export function modelPlanner(model: Model, record: BuildRecord, budget: Budget, signal?: AbortSignal): Planner {
  return {
    contextTokens: model.contextTokens ?? assumedWindow,
    knownWindow: model.contextTokens,
    isTiny: isTiny(model),
    isSmall: isSmall(model),
    // An agent has tools of its own.
    canLook: !isSmall(model) && !(model instanceof Agent),
    seen: new Set(),
    async ask(request) {
      const account = accountOf(sumUsage(record.state.spent));
      const spent = checkBudget(account, budget);
      if (spent) return spent;
      const size = estimatePrompt(request.messages);
      if (model.contextTokens !== undefined && size >= model.contextTokens) {
        const reason = `planning needs about ${size} tokens, and the planner's window is ${model.contextTokens}`;
        return { kind: "stop", code: "request_too_large", reason, fix: "give the planner a larger window" };
      }
      const minutes = budget.minutes && budget.minutes - account.spent.milliseconds / 60_000;
      const timer = minutes ? abortAfterMinutes(minutes) : undefined;
      const reply = await model.ask({ ...request, signal: AbortSignal.any([signal ?? [], timer ?? []].flat()) });
      if (reply.kind === "stop") {
        if (!timer?.aborted) return signal?.aborted ? interrupted : reply;
        const reason = `planning has used the budget of ${budget.minutes} minutes`;
        return { kind: "stop", code: "budget_spent", reason, fix: "raise --max-minutes" };
      }
      record.note(request, reply);
      return reply;
    },
  };
}
