import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Message, ModelRequest } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";
import type { Chat } from "./kinds/server-kind.js";

/** Anthropic's API needs a cap, and the provider's own is 4,096 for a model that it does not know. */
const anthropicOutputTokens = 32_000;

export function askProvider(provider: LanguageModelV3): Chat {
  return async (request) => (await provider.doStream(callOptions(provider, request))).stream;
}

function callOptions(
  provider: LanguageModelV3,
  { messages, temperature, schema, signal }: ModelRequest,
): LanguageModelV3CallOptions {
  return {
    prompt: messages.map(promptMessage),
    temperature,
    maxOutputTokens: provider.provider.startsWith("anthropic") ? anthropicOutputTokens : undefined,
    responseFormat: schema && { type: "json", name: schema.name, schema: simplifySchema(schema.schema) },
    // OpenAI's strict mode refuses a schema with an optional field.
    providerOptions: schema && { openaiCompatible: { strictJsonSchema: false } },
    abortSignal: signal,
  };
}

function promptMessage(message: Message): LanguageModelV3Message {
  const { role, content } = message;
  if (role === "system") return { role, content };
  if (role === "tool") {
    const { id: toolCallId, name: toolName } = message.call;
    return { role, content: [{ type: "tool-result", toolCallId, toolName, output: { type: "text", value: content } }] };
  }
  return { role, content: [{ type: "text", text: content }] };
}
