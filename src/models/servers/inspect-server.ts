import * as z from "zod";
import type { Connection } from "./connect.js";
import { failureOf, type ServerFailure } from "./failure.js";
import { llamaServer } from "./llama-server.js";
import { lmStudio } from "./lm-studio.js";
import { ollama } from "./ollama.js";
import type { AskServer, PostToServer, ServedModel, ServerKind } from "./server-kind.js";

const serverKinds = [llamaServer, ollama, lmStudio];

export interface Server {
  kind: "server";
  /** With the `/v1` that may have been left out. */
  baseUrl: string;
  /** Absent for any other OpenAI-compatible server. */
  make?: ServerKind;
  /** Absent when it gives no list. */
  models?: ServedModel[];
}

const listedModel = z.object({
  id: z.string(),
  max_model_len: z.number().optional().catch(undefined),
  /** OpenRouter's name for it. */
  context_length: z.number().positive().optional().catch(undefined),
  architecture: z
    .object({ input_modalities: z.array(z.string()) })
    .optional()
    .catch(undefined),
  meta: z.object({ n_params: z.number().positive() }).optional().catch(undefined),
});
const modelList = z.object({
  // Ollama's is null while it has no model.
  data: z.array(listedModel).nullable(),
});

/** Asks a server what it is and what it serves. It loads nothing. */
export async function inspectServer(
  connection: Connection,
  address: string,
  signal: AbortSignal,
): Promise<Server | ServerFailure> {
  const { origin } = new URL(address);
  const typed = address.slice(origin.length);
  const paths = /\/v\d+$/.test(typed) ? [typed] : typed === "" ? ["/v1", ""] : [typed, `${typed}/v1`];
  for (const path of paths) {
    let document: unknown;
    try {
      document = await connection.json(`${path}/models`, signal);
    } catch (thrown) {
      const failure = failureOf(thrown);
      // A server may chat and yet have no list, or keep it from this key. The first request will tell.
      if (failure.status === undefined || [429, 502, 503].includes(failure.status)) return failure;
    }
    const { data } = modelList.safeParse(document);
    if (data === undefined) continue;
    const listed = (data.data ?? []).map(({ id, max_model_len, context_length, meta, architecture }) => ({
      name: id,
      contextTokens: max_model_len ?? context_length,
      parameters: meta?.n_params,
      takesPictures: architecture?.input_modalities.includes("image"),
    }));
    const server: Server = { kind: "server", baseUrl: origin + path, models: listed };
    const ask = askAboutServer(connection, server, signal);
    const found = await Promise.all(
      serverKinds.map(async (make) => ({ make, models: await make.inspect(ask, listed) })),
    );
    return { ...server, ...found.find(({ models }) => models !== undefined) };
  }
  return { kind: "server", baseUrl: origin + paths[0] };
}

/** A server's own API lies beside its `/v1`, also behind a proxy that adds a prefix. */
const rootOf = ({ baseUrl }: Server): string => new URL(baseUrl).pathname.replace(/\/(v1)?$/, "");

export function askAboutServer(connection: Connection, server: Server, signal: AbortSignal | undefined): AskServer {
  return (path, body) => connection.json(rootOf(server) + path, signal, body).catch(() => undefined);
}

export function postToServer(connection: Connection, server: Server): PostToServer {
  const headers = { "content-type": "application/json" };
  const root = new URL(server.baseUrl).origin + rootOf(server);
  return (path, body, signal) =>
    connection.fetch(root + path, { method: "POST", headers, body: JSON.stringify(body), signal });
}
