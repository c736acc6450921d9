import type { ServerSource } from "../../config/settings.js";
import type { Model, ModelOptions, Stop } from "../model.js";
import { queueRequests } from "../queue-requests.js";
import { backOff, patiently, type Waiting } from "./back-off.js";
import { connect } from "./connect.js";
import { type Reached, reachServer, requireKey } from "./reach-server.js";

export async function openServer(
  source: ServerSource,
  options: ModelOptions & Pick<Waiting, "patience">,
  discovered = false,
): Promise<Model | Stop> {
  requireKey(source);
  const connection = connect(source);
  const waiting = { ...options, address: source.baseUrl, reached: () => connection.reached };
  const server = await backOff<Reached>(() => reachServer(source, connection, options, discovered), waiting);
  if (server.kind === "stop") return server;
  const { name, contextTokens, parameters, capacity, attempt } = server;
  const ask = queueRequests(capacity, patiently(attempt, waiting));
  return { name, slots: capacity.slots, contextTokens, parameters, ask, close: connection.close };
}
