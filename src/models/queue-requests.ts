import { cancelled, estimatePrompt, type ModelRequest, type Stop } from "./model.js";

export interface Capacity {
  slots: number;
  /** Tokens that all requests in flight share. One request alone is always let through. */
  sharedTokens?: number;
  /** The model is not loaded. Parallel first requests could load it several times, so the first goes alone. */
  cold?: boolean;
}

/** Lets requests through to `ask` in the order that they came, as the capacity allows. */
export function queueRequests<Result>(
  { slots, sharedTokens = Infinity, cold = false }: Capacity,
  ask: (request: ModelRequest) => Promise<Result>,
): (request: ModelRequest) => Promise<Result | Stop> {
  const waiting = new Set<{ tokens: number; start(): void }>();
  let open = cold ? 1 : slots;
  let running = 0;
  let reserved = 0;

  const admit = (): void => {
    for (const next of waiting) {
      if (running >= open || (running > 0 && reserved + next.tokens > sharedTokens)) return;
      waiting.delete(next);
      running += 1;
      reserved += next.tokens;
      next.start();
    }
  };

  const run = async (request: ModelRequest, tokens: number): Promise<Result> => {
    const onText = (text: string): void => {
      open = slots;
      admit();
      request.onText?.(text);
    };
    try {
      return await ask(open < slots ? { ...request, onText } : request);
    } finally {
      running -= 1;
      reserved -= tokens;
      admit();
    }
  };

  return (request) =>
    new Promise((resolve) => {
      const { signal, messages, tools, expectedTokens = 0 } = request;
      if (signal?.aborted) return resolve(cancelled);
      const tokens = estimatePrompt(messages, tools) + expectedTokens;
      const leave = (): void => {
        waiting.delete(entry);
        resolve(cancelled);
        admit();
      };
      const start = (): void => {
        signal?.removeEventListener("abort", leave);
        resolve(run(request, tokens));
      };
      const entry = { tokens, start };
      signal?.addEventListener("abort", leave, { once: true });
      waiting.add(entry);
      admit();
    });
}
