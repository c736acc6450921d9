import { setTimeout as sleep } from "node:timers/promises";
import { cancelled, type Model, type ModelOptions, type ModelRequest, type Reply, type Stop } from "../model.js";
import { busyStatuses, type ServerFailure } from "./failure.js";

/** How long each kind of trouble is waited out, in milliseconds. */
export const usualPatience = { absent: 3_000, broken: 3_000, lost: 30_000, busy: 60_000, loading: 600_000 };
type Patience = typeof usualPatience;

const longestPause = 5_000;

export interface Waiting extends ModelOptions {
  address: string;
  reached(): boolean;
  patience?: Patience;
}

/** Repeats `attempt` with growing pauses while its failure may pass. One that stays becomes a Stop. */
export async function backOff<Result extends { kind: string }>(
  attempt: () => Promise<Result | ServerFailure>,
  { address, reached, patience = usualPatience, signal, onNotice }: Waiting,
): Promise<Result | Stop> {
  // Each trouble has its own clock: a long load does not use up the patience for a hiccup after it.
  const waited = new Map<keyof Patience, number>();
  for (let pause = 100; ; pause = Math.min(pause * 2, longestPause)) {
    const started = Date.now();
    const result = await attempt();
    if (signal?.aborted) return cancelled;
    if (!isFailure(result)) return result;

    const trouble = troubleOf(result, reached());
    if (trouble === undefined) return stopOfFailure(result, address);
    const before = waited.get(trouble) ?? 0;
    const { retryAfterMs = 0 } = result;
    const spent = before + (trouble === "absent" ? Date.now() - started : 0);
    if (spent >= patience[trouble] || retryAfterMs > patience.loading) return stopOfFailure(result, address);

    const wait = Math.max(Math.min(pause * (0.75 + Math.random() / 4), patience[trouble] - spent), retryAfterMs);
    waited.set(trouble, spent + wait);
    if (before < 1000 && spent + wait >= 1000) onNotice?.(`Waiting for ${address}: ${result.reason}`);
    await sleep(wait, undefined, { signal }).catch(() => {});
  }
}

/** Gives each request its own back-off. */
export function patiently(
  attempt: (request: ModelRequest) => Promise<Reply | Stop | ServerFailure>,
  waiting: Waiting,
): Model["ask"] {
  return (request) => {
    // A signal of its own, so that many requests add no listeners to the run's.
    const signal = AbortSignal.any([request.signal ?? [], waiting.signal ?? []].flat());
    return backOff<Reply | Stop>(() => attempt({ ...request, signal }), { ...waiting, signal });
  };
}

function isFailure(result: { kind: string }): result is ServerFailure {
  return result.kind === "failure";
}

function troubleOf({ status, reason }: ServerFailure, reached: boolean): keyof Patience | undefined {
  if (status === undefined) return reached ? "lost" : "absent";
  if (status === 503 && /loading/i.test(reason)) return "loading";
  if (busyStatuses.includes(status)) return "busy";
  return status >= 500 ? "broken" : undefined;
}

export function stopOfFailure(failure: ServerFailure, asked: string): Stop {
  const { status, reason, retryAfterMs, address = asked } = failure;
  if (status === undefined) {
    const fix = "start the server, or check its address, and run again";
    return { kind: "stop", code: "server_unreachable", reason: `no connection to ${address}: ${reason}`, fix };
  }
  const code = status === 429 || status >= 500 ? "server_unavailable" : "server_refused";
  const fix = retryAfterMs ? `run again in ${Math.ceil(retryAfterMs / 1000)} s, as it asks` : fixFor(status, reason);
  return { kind: "stop", code, reason: `${address} answered ${status}: ${reason}`, fix };
}

function fixFor(status: number, reason: string): string | undefined {
  if (status < 400) return "if that is the server you mean, give its address instead";
  if (status === 401 || status === 403)
    return "check the key: a provider's own host gets its usual variable, and any other --base-url the one in --api-key-env";
  if (status === 404) return "check the server's address and the model's name";
  if (/context|too long/i.test(reason))
    return "the prompt does not fit: load the model with a larger window, or give the real size in --context-tokens";
  return undefined;
}
