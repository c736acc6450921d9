import type { Attempt } from "./run-state.js";

export interface ModelUsage {
  model: string;
  requests: number;
  promptTokens: number;
  completionTokens: number;
  cachedTokens: number;
  milliseconds: number;
  /** Only for a model with a price. */
  usd?: number;
  /** True when a server gave no counts for some request. */
  estimated: boolean;
}

export function sumUsage(attempts: readonly Pick<Attempt, "model" | "usage" | "milliseconds" | "usd">[]): ModelUsage[] {
  const sums = new Map<string, ModelUsage>();
  for (const { model, usage, milliseconds, usd } of attempts) {
    const sum = sums.get(model);
    sums.set(model, {
      model,
      requests: (sum?.requests ?? 0) + 1,
      promptTokens: (sum?.promptTokens ?? 0) + usage.promptTokens,
      completionTokens: (sum?.completionTokens ?? 0) + usage.completionTokens,
      cachedTokens: (sum?.cachedTokens ?? 0) + (usage.cachedTokens ?? 0),
      milliseconds: (sum?.milliseconds ?? 0) + Math.round(milliseconds),
      usd: usd === undefined ? sum?.usd : (sum?.usd ?? 0) + usd,
      estimated: Boolean(sum?.estimated || usage.estimated),
    });
  }
  return [...sums.values()];
}
