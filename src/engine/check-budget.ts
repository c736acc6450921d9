import type { Budget } from "../config/settings.js";
import type { RunState } from "../journal/run-state.js";
import type { Stop } from "../models/model.js";

/** What a run has spent is in its journal, so neither a crash nor resuming gives any back. */
export function checkBudget({ spent }: Pick<RunState, "spent">, budget: Budget = {}): Stop | undefined {
  const minutes = spent.milliseconds / 60_000;
  const accounts = [
    { limit: budget.tokens, used: spent.tokens, shown: `${spent.tokens} tokens`, flag: "--max-tokens" },
    { limit: budget.usd, used: spent.usd, shown: `$${spent.usd.toFixed(4)}`, flag: "--max-usd" },
    { limit: budget.minutes, used: minutes, shown: `${minutes.toFixed(1)} minutes`, flag: "--max-minutes" },
  ];
  const spentUp = accounts.find(({ limit, used }) => limit !== undefined && used >= limit);
  if (!spentUp) return undefined;
  const reason = `the run has used ${spentUp.shown}, and its budget is ${spentUp.limit}`;
  return { kind: "stop", code: "budget_spent", reason, fix: `raise ${spentUp.flag}` };
}
