import type { PoolSource } from "../../config/settings.js";
import type { Model, ModelOptions, ModelRequest, Reply, Stop } from "../model.js";
import { queueRequests } from "../queue-requests.js";
import { backOff, patiently, type Waiting } from "./back-off.js";
import type { Failure } from "./failure.js";
import { PoolMember } from "./pool-member.js";
import { requireKey } from "./reach-server.js";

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
async function askInTurn(members: PoolMember[], request: ModelRequest): Promise<Reply | Failure | Stop> {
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
function troubleOf(members: PoolMember[]): Failure {
  const troubles = members.flatMap(({ trouble }) => trouble ?? []);
  return (
    troubles.find(({ status }) => status === 429 || status === 503) ??
    troubles.find(({ status }) => status !== undefined) ?? {
      kind: "failure",
      reason: troubles[0]?.reason ?? "no server took the request",
    }
  );
}
