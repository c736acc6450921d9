import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import * as z from "zod";
import type { Provider } from "../../config/providers.js";
import { type Message, type ModelRequest, picturesOf, type ToolCall } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";
import { type Connection, parseOrKeep } from "./connect.js";
import { sendableInput, sendableName, sendableTools } from "./sendable-tools.js";
import type { Chat } from "./server-kind.js";

/** Any other server. */
const compatible: Pick<Provider, "options" | "open"> = {
  // OpenAI's strict mode refuses a schema with an optional field.
  options: { openaiCompatible: { strictJsonSchema: false } },
  open: async (name, { baseURL, fetch }) =>
    (await import("@ai-sdk/openai-compatible"))
      .createOpenAICompatible({ name: "server", baseURL, fetch, includeUsage: true, supportsStructuredOutputs: true })
      .chatModel(name),
};

/** The provider's code gets no key: the connection adds that. */
export async function askProvider(
  provider: Provider | undefined,
  baseURL: string,
  name: string,
  connection: Connection,
): Promise<Chat> {
  const dialect = provider ?? compatible;
  const model = await dialect.open(name, {
    baseURL,
    apiKey: "",
    fetch: async (url, init) => asEventStream(await connection.fetch(url, init)),
  });
  return async (request) => (await model.doStream(callOptions(dialect, request))).stream;
}

function callOptions(
  { options, caching, outputTokens, strictTools }: Partial<Provider>,
  { messages, temperature, stop, maxTokens, schema, tools, signal }: ModelRequest,
): LanguageModelV3CallOptions {
  return {
    prompt: messages.map(promptMessage),
    tools: sendableTools(tools)?.map(({ parameters, ...tool }) => ({
      type: "function",
      ...tool,
      inputSchema: parameters,
      ...(strictTools && { strict: false }),
    })),
    temperature,
    stopSequences: stop === undefined ? undefined : [stop],
    maxOutputTokens: maxTokens ?? outputTokens,
    responseFormat: schema && { type: "json", name: schema.name, schema: simplifySchema(schema.schema) },
    providerOptions: { ...options, ...(tools && caching) },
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

const completion = z.looseObject({ choices: z.array(z.looseObject({ message: z.unknown() })) });

/** A server may answer a streamed request with one document, a completion or an error. It becomes one event. */
async function asEventStream(response: Response): Promise<Response> {
  if (!/^(application\/json|text\/html)/.test(response.headers.get("content-type") ?? "")) return response;
  const text = await response.text();
  if (/^(data|event):/.test(text)) return new Response(text);
  const document = parseOrKeep(text);
  const { data } = completion.safeParse(document);
  const event = data
    ? { ...data, choices: data.choices.map((choice) => ({ ...choice, delta: choice.message })) }
    : { error: document };
  return new Response(`data: ${JSON.stringify(event)}\n\n`);
}
