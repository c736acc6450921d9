import type { ChatHistoryItem, Llama, LlamaChat } from "node-llama-cpp";
import { messageOf } from "../../formats/diagnostic.js";
import { cancelled, type Message, type ModelRequest, type Reply, type Stop, toolsRefused } from "../model.js";
import { recordReply } from "../record-reply.js";
import { simplifySchema } from "../simplify-schema.js";

/** Kept free at the window's end, so that a reply stops before the runtime would start to forget the prompt. */
const marginTokens = 8;

export async function askEmbedded(
  llama: Llama,
  chat: LlamaChat,
  model: string,
  request: ModelRequest,
): Promise<Reply | Stop> {
  if (request.tools?.length) return toolsRefused("the embedded runtime takes no tools");
  const started = performance.now();
  const { contextSize, tokenMeter } = chat.sequence;
  const outputBefore = tokenMeter.usedOutputTokens;
  const recording = recordReply(request);
  const runaway = new AbortController();
  let promptTokens = 0;
  let flaw: string | undefined;
  try {
    const chatHistory = [...request.messages, { role: "assistant", content: "" } as const].map(historyItem);
    promptTokens = chat.chatWrapper
      .generateContextState({ chatHistory })
      .contextText.tokenize(chat.model.tokenizer).length;
    const maxTokens = contextSize - promptTokens - marginTokens;
    if (maxTokens <= 0) {
      const reason = `a prompt of ${promptTokens} tokens does not fit the window of ${contextSize}`;
      return { kind: "stop", code: "prompt_too_long", reason, fix: "raise --context-tokens" };
    }
    // The runtime's grammars know alternatives only as oneOf.
    const grammar =
      request.schema && (await llama.createGrammarForJsonSchema(simplifySchema(request.schema.schema, "oneOf")));
    const { metadata } = await chat.generateResponse(chatHistory, {
      maxTokens,
      grammar,
      temperature: request.temperature,
      // Code repeats itself, and a penalty for that makes a model misspell names.
      repeatPenalty: false,
      signal: AbortSignal.any([runaway.signal, request.signal ?? []].flat()),
      contextShift: { size: 1, strategy: refuseToForget },
      onResponseChunk({ type, text }) {
        flaw ??= recording.add(type === "segment" ? "reasoning" : "text", text);
        if (flaw) runaway.abort();
      },
    });
    if (metadata.stopReason === "maxTokens") flaw ??= "the reply was cut off at the end of the model's window";
  } catch (thrown) {
    flaw ??= `the reply ended in an error: ${messageOf(thrown)}`;
  }
  if (request.signal?.aborted) return cancelled;
  const usage = { promptTokens, completionTokens: tokenMeter.usedOutputTokens - outputBefore };
  return {
    kind: "reply",
    text: recording.said.text,
    reasoning: recording.said.reasoning,
    flaw,
    model,
    usage,
    milliseconds: Math.round(performance.now() - started),
  };
}

function historyItem({ role, content }: Message): ChatHistoryItem {
  return role === "assistant"
    ? { type: "model", response: content ? [content] : [] }
    : { type: role === "tool" ? "user" : role, text: content };
}

function refuseToForget(): never {
  throw new Error("the model's window is full");
}
