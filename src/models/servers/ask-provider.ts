import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import * as z from "zod";
import type { ServerSource } from "../../config/settings.js";
import { type Message, type ModelRequest, picturesOf, type ToolCall } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";
import { type Connection, parseOrKeep } from "./connect.js";
import { sendableInput, sendableName, sendableTools } from "./sendable-tools.js";
import type { Chat } from "./server-kind.js";

/** Anthropic's API needs a cap, and the provider's own is 4,096 for a model that it does not know. */
const anthropicOutputTokens = 32_000;

export function askProvider(provider: LanguageModelV3): Chat {
  return async (request) => (await provider.doStream(callOptions(provider, request))).stream;
}

function callOptions(
  provider: LanguageModelV3,
  { messages, temperature, stop, maxTokens, schema, tools, signal }: ModelRequest,
): LanguageModelV3CallOptions {
  const anthropic = provider.provider.startsWith("anthropic");
  return {
    prompt: messages.map(promptMessage),
    tools: sendableTools(tools)?.map(({ parameters, ...tool }) => ({
      type: "function",
      ...tool,
      inputSchema: parameters,
    })),
    temperature,
    stopSequences: stop === undefined ? undefined : [stop],
    maxOutputTokens: maxTokens ?? (anthropic ? anthropicOutputTokens : undefined),
    responseFormat: schema && { type: "json", name: schema.name, schema: simplifySchema(schema.schema) },
    providerOptions: {
      // OpenAI's strict mode refuses a schema with an optional field.
      ...(schema && { openaiCompatible: { strictJsonSchema: false } }),
      // Anthropic caches only when asked, and charges for it: that pays where the next request extends this one.
      ...(tools && { anthropic: { cacheControl: { type: "ephemeral" } } }),
    },
    abortSignal: signal,
  };
}

function promptMessage(message: Message): LanguageModelV3Message {
  const { role, content } = message;
  if (role === "system") return { role, content };
  if (role === "tool") {
    const [toolCallId, toolName] = [message.call.id, sendableName(message.call)];
    return { role, content: [{ type: "tool-result", toolCallId, toolName, output: { type: "text", value: content } }] };
  }
  if (role === "assistant" && message.calls?.length) return callingMessage(content, message.calls);
  const files = picturesOf(message).map(
    ({ type, base64 }) => ({ type: "file", mediaType: type, data: base64 }) as const,
  );
  return { role, content: [{ type: "text", text: content }, ...files] };
}

/** Each provider reads only the options under its own name. */
function callingMessage(text: string, calls: ToolCall[]): LanguageModelV3Message {
  const parts: Extract<LanguageModelV3Message, { role: "assistant" }>["content"] = [];
  for (const { reasoning, signature } of calls) {
    if (reasoning !== undefined)
      parts.push({ type: "reasoning", text: reasoning, providerOptions: { anthropic: { signature } } });
  }
  // Anthropic refuses a blank text.
  if (text.trim() !== "") parts.push({ type: "text", text });
  for (const call of calls) {
    parts.push({
      type: "tool-call",
      toolCallId: call.id,
      toolName: sendableName(call),
      input: sendableInput(call),
      providerOptions: { google: { thoughtSignature: call.signature } },
    });
  }
  return { role: "assistant", content: parts };
}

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
