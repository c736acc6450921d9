import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart, LanguageModelV3Usage } from "@ai-sdk/provider";
import { estimatePrompt, type ModelRequest, type Reply, type Usage } from "../model.js";
import { recordReply } from "../record-reply.js";
import { reasonOf } from "./failure.js";

/** Reads a stream to its end. Whatever goes wrong once a server has said 200 is a flaw of the reply. */
export async function collectReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  request: ModelRequest,
  contextTokens: number | undefined,
  emptyReply: string | undefined,
): Promise<Pick<Reply, "text" | "reasoning" | "flaw" | "brokeOff" | "usage">> {
  const recording = recordReply(request, contextTokens);
  let reported: string | undefined;
  let stopped: string | undefined;
  let lost: string | undefined;
  let finish: { finishReason: LanguageModelV3FinishReason; usage: LanguageModelV3Usage } | undefined;
  try {
    for await (const part of stream) {
      if (part.type === "finish") finish = part;
      else if (part.type === "error") reported ??= `the reply ended in an error: ${reasonOf(part.error)}`;
      else if (part.type === "text-delta") stopped = recording.add("text", part.delta);
      else if (part.type === "reasoning-delta") stopped = recording.add("reasoning", part.delta);
      if (stopped) break;
    }
  } catch (thrown) {
    lost = `the reply was cut off: ${reasonOf(thrown)}`;
  }
  const { text, reasoning } = recording.said;
  // A provider reports a missing finish reason as an error of its own.
  const explained = stopped ?? (reported && !/finish reason/.test(reported) ? reported : undefined);
  const empty = text === "" && reasoning === "" && lost === undefined ? emptyReply : undefined;
  const ending = {
    flaw: explained ?? empty ?? lost ?? flawOf(finish?.finishReason),
    brokeOff: (explained ?? empty) === undefined && !finish?.finishReason.raw,
    usage: usageOf(finish?.usage, request, recording.tokens()),
  };
  // A grammar that starts at the first token leaves some servers thinking that all of it was reasoning.
  const misplaced = request.schema !== undefined && text.trim() === "";
  return misplaced ? { text: reasoning, reasoning: "", ...ending } : { text, reasoning, ...ending };
}

function flawOf(finish: LanguageModelV3FinishReason | undefined): string | undefined {
  if (!finish?.raw) return "the reply was cut off: the stream ended with no finish reason";
  if (finish.unified === "stop" || /^(eos|eos_token|end_turn|stop_sequence)$/.test(finish.raw)) return undefined;
  return finish.unified === "length"
    ? "the reply was cut off at the model's token limit"
    : `the reply was cut off: ${reasonOf(finish.raw)}`;
}

function usageOf(usage: LanguageModelV3Usage | undefined, { messages }: ModelRequest, saidTokens: number): Usage {
  const promptTokens = usage?.inputTokens.total;
  const completionTokens = usage?.outputTokens.total;
  if (promptTokens && completionTokens !== undefined) {
    return { promptTokens, completionTokens, cachedTokens: usage?.inputTokens.cacheRead };
  }
  return { promptTokens: estimatePrompt(messages), completionTokens: saidTokens, estimated: true };
}
