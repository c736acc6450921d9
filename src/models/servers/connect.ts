import { Readable } from "node:stream";
import { request } from "undici";
import { providers } from "../../config/providers.js";
import type { ServerSource } from "../../config/settings.js";
import { createDispatcher } from "../create-dispatcher.js";
import { HttpError, reasonOf } from "./failure.js";

export interface Connection {
  /** Whether the server has ever answered, with any status. */
  readonly reached: boolean;
  /** Throws an HttpError for any status but success. */
  fetch: typeof fetch;
  /** The JSON document at a path from the server's root; with a body, the answer to a POST of it. */
  json(path: string, signal: AbortSignal | undefined, body?: object): Promise<unknown>;
  close(): Promise<void>;
}

const maxDocumentBytes = 16 * 2 ** 20;
const maxRedirects = 3;

/** The only way to a server. It has no time limit, since a prompt can take minutes, and never leaves its origin. */
export function connect({
  baseUrl,
  provider,
  apiKey,
}: Pick<ServerSource, "baseUrl" | "provider" | "apiKey">): Connection {
  const { origin } = new URL(baseUrl);
  const dispatcher = createDispatcher(origin, 0);
  const key = apiKey?.reveal();
  const { keyHeader, headers: required } = provider ? providers[provider] : {};
  const ownHeaders = { ...required, ...(keyHeader ? { [keyHeader]: key } : { authorization: key && `Bearer ${key}` }) };
  let reached = false;

  const send = async (url: URL, init: RequestInit, redirects = 0): Promise<Response> => {
    const { statusCode, headers, body } = await request(url, {
      dispatcher,
      method: init.method ?? "GET",
      headers: { ...Object.fromEntries(new Headers(init.headers)), ...ownHeaders },
      body: typeof init.body === "string" ? init.body : undefined,
      signal: init.signal,
    });
    reached = true;
    const type = String(headers["content-type"] ?? "");
    if (statusCode < 300) return new Response(body, { headers: { "content-type": type } });

    const text = await readDocument(body);
    if (statusCode >= 400 || headers.location === undefined) {
      const retryAfter = headers["retry-after"]?.toString() ?? null;
      throw new HttpError(statusCode, reasonOf(parseOrKeep(apiKey?.hideIn(text) ?? text)), retryAfter);
    }
    const target = new URL(String(headers.location), url);
    if (target.origin === origin && redirects < maxRedirects) return send(target, init, redirects + 1);
    throw new HttpError(statusCode, `it redirects to ${target.origin}${target.pathname}, which is not followed`);
  };

  return {
    get reached() {
      return reached;
    },
    fetch: (url, init = {}) => send(new URL(String(url)), init),
    async json(path, signal, body) {
      const post = body && {
        method: "POST",
        body: JSON.stringify(body),
        headers: { "content-type": "application/json" },
      };
      const response = await send(new URL(origin + path), { signal, ...post });
      return parseOrKeep(await readDocument(response.body ?? Readable.from([])));
    },
    close: () => dispatcher.destroy(),
  };
}

async function readDocument(body: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxDocumentBytes) break;
  }
  return Buffer.concat(chunks).toString();
}

export function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
