import type { LanguageModelV3, LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Message, Model, ModelRequest, Reply } from "../model.js";
import { simplifySchema } from "../simplify-schema.js";
import { backOff, type Waiting } from "./back-off.js";
import { collectReply } from "./collect-reply.js";
import { type Failure, failureOf } from "./failure.js";

/** Parts of a request that a server may refuse, known by its reason. The request is then sent without them. */
const refusable = [
  { part: "schema", reason: /response_format|schema|grammar|output_config|tool_choice/i },
  { part: "temperature", reason: /temperature/i },
] as const;

/** Anthropic's API needs a cap, and the provider's own is 4,096 for a model that it does not know. */
const anthropicOutputTokens = 32_000;

export function askProvider(provider: LanguageModelV3, waiting: Waiting): Model["ask"] {
  const attempt = async (request: ModelRequest): Promise<Reply | Failure> => {
    const started = performance.now();
    try {
      const { stream } = await provider.doStream(callOptions(provider, request));
      const reply = await collectReply(stream, request);
      return {
        kind: "reply",
        model: provider.modelId,
        server: waiting.address,
        ...reply,
        milliseconds: Math.round(performance.now() - started),
      };
    } catch (thrown) {
      const failure = failureOf(thrown);
      const refused = refusable.find(({ part, reason }) => request[part] !== undefined && reason.test(failure.reason));
      if (refused === undefined || ![400, 422, 500].includes(failure.status ?? 0)) return failure;
      return attempt({ ...request, [refused.part]: undefined });
    }
  };
  return (request) => {
    // A signal of its own, so that many requests add no listeners to the run's.
    const signal = AbortSignal.any([request.signal ?? [], waiting.signal ?? []].flat());
    return backOff<Reply>(() => attempt({ ...request, signal }), { ...waiting, signal });
  };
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

function promptMessage({ role, content }: Message): LanguageModelV3Message {
  return role === "system" ? { role, content } : { role, content: [{ type: "text", text: content }] };
}
