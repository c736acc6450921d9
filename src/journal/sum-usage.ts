import type { Attempt } from "./run-state.js";

export interface ModelUsage {
  model: string;
  requests: number;
  promptTokens: number;
  completionTokens: number;
  cachedTokens: number;
  milliseconds: number;
  /** True when a server gave no counts for some request. */
  estimated: boolean;
}

export function sumUsage(attempts: readonly Attempt[]): ModelUsage[] {
  const sums = new Map<string, ModelUsage>();
  for (const { model, usage, milliseconds } of attempts) {
    const sum = sums.get(model);
    sums.set(model, {
      model,
      requests: (sum?.requests ?? 0) + 1,
      promptTokens: (sum?.promptTokens ?? 0) + usage.promptTokens,
      completionTokens: (sum?.completionTokens ?? 0) + usage.completionTokens,
      cachedTokens: (sum?.cachedTokens ?? 0) + (usage.cachedTokens ?? 0),
      milliseconds: (sum?.milliseconds ?? 0) + Math.round(milliseconds),
      estimated: Boolean(sum?.estimated || usage.estimated),
    });
  }
  return [...sums.values()];
}
