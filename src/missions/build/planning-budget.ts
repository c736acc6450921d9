import type { Budget } from "../../config/settings.js";
import { checkBudget } from "../../engine/check-budget.js";
import type { RunState } from "../../journal/run-state.js";
import type { Stop } from "../../models/model.js";
import type { BuildRecord } from "./build-record.js";

function spentOn({ state }: BuildRecord): RunState["spent"] {
  const spent = { tokens: 0, usd: 0, milliseconds: 0 };
  for (const { usage, usd = 0, milliseconds } of state.spent) {
    spent.tokens += usage.promptTokens + usage.completionTokens;
    spent.usd += usd;
    spent.milliseconds += milliseconds;
  }
  return spent;
}

export function checkPlanningBudget(record: BuildRecord, budget: Budget): Stop | undefined {
  return checkBudget({ spent: spentOn(record) }, budget);
}

/** What planning has left of each limit. */
export function budgetLeft(record: BuildRecord, { tokens, usd, minutes }: Budget): Budget {
  const spent = spentOn(record);
  return {
    tokens: tokens && tokens - spent.tokens,
    usd: usd && usd - spent.usd,
    minutes: minutes && minutes - spent.milliseconds / 60_000,
  };
}
