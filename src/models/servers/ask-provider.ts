import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import * as z from "zod";
import type { Provider } from "../../config/providers.js";
import { type Message, type ModelRequest, nothingSaid, picturesOf, type ReplyPart, reasoningOf } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";
import { withArgumentsAsText } from "./arguments-as-text.js";
import { type Connection, parseOrKeep } from "./connect.js";
import { sendableInput, sendableName, sendableTools } from "./sendable-tools.js";
import type { Chat } from "./server-kind.js";

/** Any other server. */
const compatible: Pick<Provider, "options" | "open"> = {
  // OpenAI's strict mode refuses a schema with an optional field.
  options: { openaiCompatible: { strictJsonSchema: false } },
  // It files Gemini's signatures under its own name, and looks for them under Google's.
  open: async (name, { baseURL, fetch }) =>
    (await import("@ai-sdk/openai-compatible"))
      .createOpenAICompatible({ name: "google", baseURL, fetch, includeUsage: true, supportsStructuredOutputs: true })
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
    fetch: async (url, init) => withArgumentsAsText(await asEventStream(await connection.fetch(url, init))),
  });
  return async (request) => (await model.doStream(callOptions(dialect, request))).stream;
}

function callOptions(
  { options, caching, outputTokens, strictTools }: Partial<Provider>,
  { messages, temperature, stop, maxTokens, schema, tools, signal }: ModelRequest,
): LanguageModelV3CallOptions {
  const thinks = messages.some(reasoningOf);
  return {
    prompt: messages.map((message) => promptMessage(message, thinks)),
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

function promptMessage(message: Message, thinks: boolean): LanguageModelV3Message {
  const { role, content } = message;
  if (role === "system") return { role, content };
  if (role === "tool") {
    const [toolCallId, toolName] = [message.call.id, sendableName(message.call)];
    return { role, content: [{ type: "tool-result", toolCallId, toolName, output: { type: "text", value: content } }] };
  }
  if (role === "assistant") return assistantMessage(message, thinks);
  const files = picturesOf(message).map(
    ({ type, base64 }) => ({ type: "file", mediaType: type, data: base64 }) as const,
  );
  return { role, content: [{ type: "text", text: content }, ...files] };
}

type Assistant<Messages> = Extract<Messages, { role: "assistant" }>;

/** A reply goes back as it came, but for what no API takes: a blank text, a bad name, arguments that are no object. */
function assistantMessage(message: Assistant<Message>, thinks: boolean): LanguageModelV3Message {
  const { content: words, calls = [], original } = message;
  const parts: ReplyPart[] = original?.parts ?? [
    { type: "text", text: words },
    ...calls.map(() => ({ type: "call", text: "" }) as const),
  ];
  const unsent = [...calls];
  const content: Assistant<LanguageModelV3Message>["content"] = [];
  for (const { type, text, metadata: providerOptions } of parts) {
    const call = type === "call" ? unsent.shift() : undefined;
    if (call) {
      const [toolName, input] = [sendableName(call), sendableInput(call)];
      content.push({ type: "tool-call", toolCallId: call.id, toolName, input, providerOptions });
    } else if (type === "reasoning" || (type === "text" && text.trim())) content.push({ type, text, providerOptions });
  }
  if (content.every(({ type }) => type === "reasoning")) content.push({ type: "text", text: nothingSaid });
  // DeepSeek's models, on any server, want the field on every turn, also where they thought nothing.
  const blank = thinks && !reasoningOf(message) && { openaiCompatible: { reasoning_content: "" } };
  return { role: "assistant", content, providerOptions: { ...original?.metadata, ...blank } };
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
