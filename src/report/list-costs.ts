import { dollars } from "../formats/figures.js";
import type { ModelUsage } from "../journal/run-state.js";

export interface Spending {
  usage: ModelUsage[];
  /** What drafting the spec used, before the run began. */
  planningUsage: ModelUsage[];
}

/** A row for each model, planning first. The terminal, the report and the board all show these. */
export function listCosts({ usage, planningUsage }: Spending): ModelUsage[] {
  return [...planningUsage.map((row) => ({ ...row, model: `planning: ${row.model}` })), ...usage];
}

/** Empty for a model with no price. */
export function costOfRow({ usd, estimated }: Pick<ModelUsage, "usd" | "estimated">): string {
  return usd === undefined ? "" : `${estimated ? "about " : ""}${dollars(usd)}`;
}

/** Undefined where it would only repeat a row. */
export function totalCost(rows: readonly ModelUsage[]): string | undefined {
  const priced = rows.filter(({ usd }) => usd !== undefined);
  if (priced.length < 2) return undefined;
  const usd = priced.reduce((sum, row) => sum + (row.usd ?? 0), 0);
  return costOfRow({ usd, estimated: priced.some(({ estimated }) => estimated) });
}
