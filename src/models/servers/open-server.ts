import type { ServerSource } from "../../config/settings.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import type { Model, ModelOptions, Stop } from "../model.js";
import { queueRequests } from "../queue-requests.js";
import { askProvider } from "./ask-provider.js";
import { backOff, type Waiting } from "./back-off.js";
import { chooseModel } from "./choose-model.js";
import { type Connection, connect } from "./connect.js";
import { createProvider } from "./create-provider.js";
import { askServer, inspectServer, type Server } from "./inspect-server.js";
import type { ServedModel } from "./kinds/server-kind.js";

/** Servers that do not report their slots queue what they cannot take. */
const usualSlots = 4;
const inspectionMs = 10_000;

export async function openServer(
  source: ServerSource,
  options: ModelOptions & Pick<Waiting, "patience">,
  discovered = false,
): Promise<Model | Stop> {
  if (source.missingKey) {
    const message = `${source.missingKey} is not set, and should hold the key for ${source.baseUrl}`;
    throw new Refusal(error("missing_key", message, { fix: `export ${source.missingKey}` }));
  }
  const connection = connect(source);
  const waiting = { ...options, address: source.baseUrl, reached: () => connection.reached };
  const found = await findServed(source, connection, waiting);
  if ("code" in found) return found;

  const { server, served } = found;
  const { name } = served;
  const slots = source.concurrency ?? served.slots ?? usualSlots;
  // A window can be set smaller than the server's but not larger, where a prompt might be cut without a word.
  const windows = [source.contextTokens, served.contextTokens].filter((tokens) => tokens !== undefined);
  const contextTokens = windows.length > 0 ? Math.min(...windows) : undefined;
  if (discovered || (source.model === undefined && (server.models?.length ?? 0) > 1)) {
    options.onNotice?.(`Using ${name} on ${server.make?.name ?? "the server"} at ${server.baseUrl}.`);
  }
  if (source.contextTokens !== undefined && source.contextTokens !== contextTokens) {
    options.onNotice?.(`${name} is loaded with a window of ${contextTokens} tokens. For more, raise it on the server.`);
  }
  const provider = await createProvider(source.api, server.baseUrl, name, connection);
  // A concurrency that the user set is their word on what the server can take.
  const shared = server.make?.sharesWindow && source.concurrency === undefined;
  const capacity = { slots, sharedTokens: shared ? served.contextTokens : undefined, cold: served.loaded === false };
  return {
    name,
    slots,
    contextTokens,
    ask: queueRequests(capacity, askProvider(provider, waiting)),
    close: connection.close,
  };
}

async function findServed(
  source: ServerSource,
  connection: Connection,
  waiting: Waiting,
): Promise<{ server: Server; served: ServedModel } | Stop> {
  if (source.api === "anthropic") {
    const server: Server = { kind: "server", baseUrl: source.baseUrl.replace(/(\/v1)?$/, "/v1") };
    if (source.model) return { server, served: { name: source.model } };
    throw new Refusal(
      error("no_model", "Anthropic's API needs a model's name", { fix: "give --planner-model anthropic:<name>" }),
    );
  }
  const { signal, onNotice } = waiting;
  const inspect = (): Promise<Server | Stop> =>
    backOff<Server>(() => {
      const limit = AbortSignal.timeout(inspectionMs);
      return inspectServer(connection, source.baseUrl, signal ? AbortSignal.any([signal, limit]) : limit);
    }, waiting);

  const server = await inspect();
  if (server.kind === "stop") return server;
  const served = chooseModel(server, source.model);
  if (served.loaded !== false || !server.make?.load) return { server, served };

  onNotice?.(`Loading ${served.name}.`);
  await server.make.load(askServer(connection, server, signal), served.name);
  const after = await inspect();
  return after.kind === "stop" ? after : { server: after, served: chooseModel(after, served.name) };
}
