import type { LanguageModelV3 } from "@ai-sdk/provider";
import * as z from "zod";
import type { ServerSource } from "../../config/settings.js";
import { type Connection, parseOrKeep } from "./connect.js";

/** Only the provider in use is loaded. It gets no key: the connection adds that. */
export async function createProvider(
  api: ServerSource["api"],
  baseURL: string,
  name: string,
  connection: Connection,
): Promise<LanguageModelV3> {
  if (api === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic({ baseURL, apiKey: "", fetch: connection.fetch }).messages(name);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({
    name: "server",
    baseURL,
    includeUsage: true,
    supportsStructuredOutputs: true,
    fetch: async (url, init) => asEventStream(await connection.fetch(url, init)),
  }).chatModel(name);
}

const completion = z.looseObject({ choices: z.array(z.looseObject({ message: z.unknown() })) });

/** A server may answer a streamed request with one document, a completion or an error. It becomes one event. */
async function asEventStream(response: Response): Promise<Response> {
  if (!/^(application\/json|text\/html)/.test(response.headers.get("content-type") ?? "")) return response;
  const text = await response.text();
  if (text.startsWith("data:")) return new Response(text);
  const document = parseOrKeep(text);
  const { data } = completion.safeParse(document);
  const event = data
    ? { ...data, choices: data.choices.map((choice) => ({ ...choice, delta: choice.message })) }
    : { error: document };
  return new Response(`data: ${JSON.stringify(event)}\n\n`);
}
