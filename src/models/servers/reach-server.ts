import { providers, withVersion } from "../../config/providers.js";
import type { ServerSource } from "../../config/settings.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import { type Listing, lookUp } from "../catalogue.js";
import type { ModelOptions, ModelRequest, Reply, Stop } from "../model.js";
import { costOf } from "../prices.js";
import type { Capacity } from "../queue-requests.js";
import { askOnce } from "./ask-once.js";
import { askProvider } from "./ask-provider.js";
import type { Connection } from "./connect.js";
import { chooseModel } from "./discover-server.js";
import type { ServerFailure } from "./failure.js";
import { askAboutServer, inspectServer, postToServer, type Server } from "./inspect-server.js";
import type { ServedModel } from "./server-kind.js";

/** Servers that do not report their slots queue what they cannot take. */
const usualSlots = 4;
const inspectionMs = 10_000;

/** A server that is ready for requests. */
export interface Reached {
  kind: "reached";
  name: string;
  contextTokens: number | undefined;
  parameters: number | undefined;
  capacity: Capacity;
  attempt(request: ModelRequest): Promise<Reply | Stop | ServerFailure>;
}

export function requireKey({ missingKey, baseUrl }: ServerSource): void {
  if (missingKey === undefined) return;
  const message = `${missingKey} is not set, and should hold the key for ${baseUrl}`;
  throw new Refusal(error("missing_key", message, { fix: `export ${missingKey}` }));
}

/** What the user set, where the server allows it: a window can be made smaller than the server's, but not larger. */
export function limitsOf(
  source: ServerSource,
  served: ServedModel,
  listing: Listing | undefined,
): { slots: number; contextTokens?: number } {
  const windows = [source.contextTokens, served.contextTokens].filter((tokens) => tokens !== undefined);
  return {
    slots: source.concurrency ?? served.slots ?? usualSlots,
    contextTokens: windows.length > 0 ? Math.min(...windows) : listing?.contextTokens,
  };
}

/** One try at learning what a server is and serves. Settings that lead to no model are a Refusal. */
export async function reachServer(
  source: ServerSource,
  connection: Connection,
  options: ModelOptions,
  discovered = false,
): Promise<Reached | ServerFailure> {
  const found = await findServed(source, connection, options);
  if ("kind" in found) return found;
  const { server, served } = found;
  const { baseUrl, make } = server;
  const { name, parameters, takesPictures } = served;
  const hosted = await lookUp(source, name);
  const { slots, contextTokens } = limitsOf(source, served, hosted?.listing);
  if (discovered || (source.model === undefined && (server.models?.length ?? 0) > 1)) {
    options.onNotice?.(`Using ${name} on ${make?.name ?? "the server"} at ${baseUrl}.`);
  }
  if (source.contextTokens !== undefined && source.contextTokens !== contextTokens) {
    options.onNotice?.(`${name} is loaded with a window of ${contextTokens} tokens. For more, raise it on the server.`);
  }
  const provider = source.provider && providers[source.provider];
  const chat =
    make?.chat?.(postToServer(connection, server), served) ?? (await askProvider(provider, baseUrl, name, connection));
  const speaker = {
    chat,
    model: name,
    address: source.baseUrl,
    contextTokens,
    emptyReply: make?.emptyReply,
    takesPictures,
    bindsThinking: provider?.bindsThinking?.test(name),
    refusedPictures: new Set<string>(),
    // Hosted models are tuned to their own sampling. Many refuse another, and some loop at a low temperature.
    unsent: new Set(hosted && source.temperature === undefined ? ["temperature"] : []),
  };
  const sharedTokens = make?.sharesWindow ? served.contextTokens : undefined;
  const capacity = { slots, sharedTokens, cold: served.loaded === false };
  return {
    kind: "reached",
    name,
    contextTokens,
    parameters,
    capacity,
    async attempt(request) {
      const result = await askOnce(speaker, request);
      // An error inside a stream has passed the connection unread, and may quote the key.
      const hide = (text: string): string => source.apiKey?.hideIn(text) ?? text;
      if (result.kind !== "reply") return { ...result, reason: hide(result.reason) };
      return { ...result, flaw: result.flaw && hide(result.flaw), usd: costOf(result, source.price, hosted?.listing) };
    },
  };
}

async function findServed(
  source: ServerSource,
  connection: Connection,
  { signal, onNotice }: ModelOptions,
): Promise<{ server: Server; served: ServedModel } | ServerFailure> {
  if (source.provider) {
    const provider = providers[source.provider];
    if (!source.model) {
      const fix = `name one, as in ${source.provider}:${provider.example}`;
      throw new Refusal(error("no_model", `${source.baseUrl} needs a model's name`, { fix }));
    }
    const server: Server = { kind: "server", baseUrl: withVersion(source.baseUrl, provider) };
    if (!provider.listsWindows) return { server, served: { name: source.model } };
  }
  const inspect = (): Promise<Server | ServerFailure> =>
    inspectServer(
      connection,
      source.baseUrl,
      AbortSignal.any([AbortSignal.timeout(inspectionMs), signal ?? []].flat()),
    );

  const server = await inspect();
  if (server.kind === "failure") return server;
  const { make } = server;
  let served = chooseModel(server, source.model);
  const ask = askAboutServer(connection, server, signal);
  const described = await make?.describe?.(ask, served.name);
  const load = async (tokens: number | undefined): Promise<ServerFailure | undefined> => {
    onNotice?.(`Loading ${served.name}${tokens ? ` with a window of ${tokens} tokens` : ""}.`);
    await make?.load?.(ask, served.name, tokens);
    const after = await inspect();
    if (after.kind === "failure") return after;
    served = chooseModel(after, served.name);
    return undefined;
  };

  const wanted = source.contextTokens ?? described?.wantedTokens ?? 0;
  const isCold = make?.load !== undefined && served.loaded === false;
  // Only a load shows the server's own default, which may be more than is wanted.
  let failure = isCold ? await load(source.contextTokens) : undefined;
  const before = served.contextTokens ?? Infinity;
  if (make?.reloads && before < wanted && !(isCold && source.contextTokens)) {
    failure = await load(wanted);
    // There was no memory for it.
    if (!failure && served.loaded === false) failure = await load(before);
  }
  return failure ?? { server, served: { ...served, ...described } };
}
