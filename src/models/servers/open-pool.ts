import type { PoolSource, ServerSource } from "../../config/settings.js";
import { messageOf } from "../../formats/diagnostic.js";
import type { Model, ModelOptions, ModelRequest, Reply, Stop } from "../model.js";
import { queueRequests } from "../queue-requests.js";
import { backOff, patiently, type Waiting } from "./back-off.js";
import { type Connection, connect } from "./connect.js";
import type { ServerFailure } from "./failure.js";
import { type Reached, reachServer, requireKey } from "./reach-server.js";

/** Several servers as one model. Back-off starts only when every one of them has failed a request. */
export async function openPool(
  { servers }: PoolSource,
  options: ModelOptions & Pick<Waiting, "patience">,
): Promise<Model | Stop> {
  servers.forEach(requireKey);
  const members = servers.map((source) => new PoolMember(source, options));
  const address = servers.map(({ baseUrl }) => baseUrl).join(", ");
  const waiting = { ...options, address, reached: () => members.some(({ connection }) => connection.reached) };
  const opened = await backOff<{ kind: "open" }>(async () => {
    await Promise.all(members.map((member) => member.look()));
    return members.some(({ server }) => server) ? { kind: "open" } : troubleOf(members);
  }, waiting);
  if (opened.kind === "stop") return opened;

  const slots = members.reduce((sum, member) => sum + member.slots, 0);
  const windows = members.flatMap(({ server }) => server?.contextTokens ?? []);
  const sizes = members.map(({ server }) => server?.parameters);
  const ask = patiently((request) => askInTurn(members, request), waiting);
  return {
    name: [...new Set(members.flatMap(({ server }) => server?.name ?? []))].join(", "),
    slots,
    // Any request may have to move to any server.
    contextTokens: windows.length > 0 ? Math.min(...windows) : undefined,
    parameters: sizes.every((size) => size !== undefined) ? Math.max(...sizes) : undefined,
    ask: queueRequests({ slots }, ask),
    close: async () => void (await Promise.all(members.map(({ connection }) => connection.close()))),
  };
}

/** Asks each server at most once, the least busy first. A reply that all of them break off is a flawed one. */
async function askInTurn(members: PoolMember[], request: ModelRequest): Promise<Reply | ServerFailure | Stop> {
  const untried = new Set(members);
  const leastBusy = (): PoolMember | undefined =>
    [...untried].filter(({ trouble }) => !trouble).sort((a, b) => a.load - b.load)[0];
  const afterRevival = async (): Promise<PoolMember | undefined> => {
    await Promise.all([...untried].map((member) => member.revive(true)));
    return leastBusy();
  };
  for (const member of members) void member.revive(false);

  const broken: Reply[] = [];
  let refusal: Stop | undefined;
  while (!request.signal?.aborted) {
    const member = leastBusy() ?? (await afterRevival());
    if (member === undefined) break;
    untried.delete(member);
    const result = await member.ask(request);
    if (result.kind === "reply" && result.brokeOff) broken.push(result);
    else if (result.kind === "stop" && result.code === "tools_refused") refusal = result;
    else if (result.kind !== "failure") return result;
  }
  return broken.at(-1) ?? refusal ?? troubleOf(members);
}

/** A busy server is worth waiting for, and a refusal says more than a lost connection. */
function troubleOf(members: PoolMember[]): ServerFailure {
  const troubles = members.flatMap(({ trouble }) => trouble ?? []);
  return (
    troubles.find(({ status }) => status === 429 || status === 503) ??
    troubles.find(({ status }) => status !== undefined) ?? {
      kind: "failure",
      reason: troubles[0]?.reason ?? "no server took the request",
    }
  );
}

const firstRestMs = 1_000;
const longestRestMs = 30_000;

/** One server of a pool, with a connection and a key of its own. After trouble it rests, and is then looked at again. */
class PoolMember {
  readonly connection: Connection;
  server: Reached | undefined;
  /** Why it takes no requests for now. */
  trouble: ServerFailure | undefined;
  #ask: ((request: ModelRequest) => Promise<Reply | ServerFailure | Stop>) | undefined;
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

  async ask(request: ModelRequest): Promise<Reply | ServerFailure | Stop> {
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

  #rest(failure: ServerFailure): void {
    const { baseUrl } = this.source;
    if (this.trouble === undefined && !this.options.signal?.aborted)
      this.options.onNotice?.(`Going on without ${baseUrl} for now: ${failure.reason}`);
    this.trouble = { ...failure, address: baseUrl };
    if (Date.now() < this.#restsUntil) return;
    this.#restsUntil = Date.now() + Math.max(this.#restMs, failure.retryAfterMs ?? 0);
    this.#restMs = Math.min(this.#restMs * 2, longestRestMs);
  }
}
