import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Message, ModelRequest, ToolCall } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";
import type { Chat } from "./kinds/server-kind.js";
import { sendableInput, sendableName, sendableTools } from "./sendable-tools.js";

/** Anthropic's API needs a cap, and the provider's own is 4,096 for a model that it does not know. */
const anthropicOutputTokens = 32_000;

export function askProvider(provider: LanguageModelV3): Chat {
  return async (request) => (await provider.doStream(callOptions(provider, request))).stream;
}

function callOptions(
  provider: LanguageModelV3,
  { messages, temperature, schema, tools, signal }: ModelRequest,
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
    maxOutputTokens: anthropic ? anthropicOutputTokens : undefined,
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
  return { role, content: [{ type: "text", text: content }] };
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
