import type { ServerSource } from "../../config/settings.js";
import { messageOf } from "../../formats/diagnostic.js";
import type { ModelOptions, ModelRequest, Reply, Stop } from "../model.js";
import { queueRequests } from "../queue-requests.js";
import { type Connection, connect } from "./connect.js";
import type { Failure } from "./failure.js";
import { type Reached, reachServer } from "./reach-server.js";

const firstRestMs = 1_000;
const longestRestMs = 30_000;

/** One server of a pool, with a connection and a key of its own. After trouble it rests, and is then looked at again. */
export class PoolMember {
  readonly connection: Connection;
  server: Reached | undefined;
  /** Why it takes no requests for now. */
  trouble: Failure | undefined;
  #ask: ((request: ModelRequest) => Promise<Reply | Failure | Stop>) | undefined;
  #running = 0;
  #restMs = firstRestMs;
  #restsUntil = 0;
  #looking: Promise<void> | undefined;

  constructor(
    readonly source: ServerSource,
    private readonly options: ModelOptions,
  ) {
    this.connection = connect(source);
  }

  get slots(): number {
    return this.server?.capacity.slots ?? this.source.concurrency ?? 1;
  }

  get load(): number {
    return this.#running / this.slots;
  }

  /** A server that was restarted may have another model or window, so it is asked afresh. */
  async look(): Promise<void> {
    const found = await reachServer(this.source, this.connection, this.options);
    if (found.kind === "failure") return this.#rest(found);
    // Requests may still be in the old queue, which counts the slots that they hold.
    if (this.#running === 0 || this.#ask === undefined) {
      this.server = found;
      this.#ask = queueRequests(found.capacity, found.attempt);
    }
    if (this.trouble) this.options.onNotice?.(`${this.source.baseUrl} is back in the pool.`);
    this.trouble = undefined;
  }

  /** Looks again if it has rested, or at once when no other server is left, unless it asked for the time. */
  async revive(urgent: boolean): Promise<void> {
    const early = Date.now() < this.#restsUntil && (!urgent || this.trouble?.retryAfterMs !== undefined);
    if (this.trouble === undefined || early) return;
    this.#looking ??= this.look()
      .catch((thrown: unknown) => this.#rest({ kind: "failure", reason: messageOf(thrown) }))
      .finally(() => {
        this.#looking = undefined;
      });
    await this.#looking;
  }

  async ask(request: ModelRequest): Promise<Reply | Failure | Stop> {
    if (this.#ask === undefined) return { kind: "failure", reason: "it has not answered yet" };
    this.#running += 1;
    const result = await this.#ask(request);
    this.#running -= 1;
    if (result.kind === "stop" || request.signal?.aborted) return result;
    if (result.kind === "failure") this.#rest(result);
    else if (result.brokeOff) this.#rest({ kind: "failure", reason: "it broke off a reply" });
    else this.#restMs = firstRestMs;
    return result;
  }

  #rest(failure: Failure): void {
    const { baseUrl } = this.source;
    if (this.trouble === undefined && !this.options.signal?.aborted)
      this.options.onNotice?.(`Going on without ${baseUrl} for now: ${failure.reason}`);
    this.trouble = { ...failure, address: baseUrl };
    if (Date.now() < this.#restsUntil) return;
    this.#restsUntil = Date.now() + Math.max(this.#restMs, failure.retryAfterMs ?? 0);
    this.#restMs = Math.min(this.#restMs * 2, longestRestMs);
  }
}
