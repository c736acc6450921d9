import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart, LanguageModelV3Usage } from "@ai-sdk/provider";
import { estimatePrompt, estimateTokens, type ModelRequest, type Reply, type Usage } from "../model.js";
import { reasonOf } from "./failure.js";

const maxReplyCharacters = 4_000_000;

/** Reads a stream to its end. Whatever goes wrong once a server has said 200 is a flaw of the reply. */
export async function collectReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  request: ModelRequest,
): Promise<Pick<Reply, "text" | "reasoning" | "flaw" | "usage">> {
  const said = { "text-delta": "", "reasoning-delta": "" };
  let flaw: string | undefined;
  let finish: { finishReason: LanguageModelV3FinishReason; usage: LanguageModelV3Usage } | undefined;
  try {
    for await (const part of stream) {
      if (part.type === "finish") finish = part;
      else if (part.type === "error") flaw ??= `the reply ended in an error: ${reasonOf(part.error)}`;
      else if (part.type === "text-delta" || part.type === "reasoning-delta") {
        said[part.type] += part.delta;
        request.onText?.(part.delta);
        if (said[part.type].length <= maxReplyCharacters) continue;
        flaw = `the reply was cut off at the limit of ${maxReplyCharacters.toLocaleString("en")} characters`;
        break;
      }
    }
  } catch (thrown) {
    flaw ??= `the reply was cut off: ${reasonOf(thrown)}`;
  }
  const { "text-delta": text, "reasoning-delta": reasoning } = said;
  const ending = {
    flaw: flaw ?? flawOf(finish?.finishReason),
    usage: usageOf(finish?.usage, request, reasoning + text),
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

function usageOf(usage: LanguageModelV3Usage | undefined, { messages }: ModelRequest, said: string): Usage {
  const promptTokens = usage?.inputTokens.total;
  const completionTokens = usage?.outputTokens.total;
  if (promptTokens && completionTokens !== undefined) {
    return { promptTokens, completionTokens, cachedTokens: usage?.inputTokens.cacheRead };
  }
  return { promptTokens: estimatePrompt(messages), completionTokens: estimateTokens(said), estimated: true };
}
