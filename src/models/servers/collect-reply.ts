import { randomBytes } from "node:crypto";
import type {
  LanguageModelV3FinishReason,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import {
  callsOf,
  estimatePrompt,
  type Message,
  type ModelRequest,
  type Reply,
  type ToolCall,
  type Usage,
} from "../model.js";
import { recordReply } from "../record-reply.js";
import { reasonOf } from "./failure.js";

/** Reads a stream to its end. Whatever goes wrong once a server has said 200 is a flaw of the reply. */
export async function collectReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  request: ModelRequest,
  contextTokens: number | undefined,
  emptyReply: string | undefined,
): Promise<Pick<Reply, "text" | "reasoning" | "calls" | "flaw" | "brokeOff" | "usage">> {
  const recording = recordReply(request, contextTokens);
  const calls: ToolCall[] = [];
  const reasoningSignatures: string[] = [];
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
      else if (part.type === "tool-input-start") stopped = recording.add("calls", `\n${part.toolName} `);
      else if (part.type === "tool-input-delta") stopped = recording.add("calls", part.delta);
      else if (part.type === "tool-call" && request.tools)
        calls.push({ id: part.toolCallId, name: part.toolName, input: part.input, ...signatureOf(part) });
      if (part.type === "reasoning-delta") reasoningSignatures.push(...Object.values(signatureOf(part)));
      if (stopped) break;
    }
  } catch (thrown) {
    lost = `the reply was cut off: ${reasonOf(thrown)}`;
  }
  const { text, reasoning } = recording.said;
  // A provider reports a missing finish reason as an error of its own.
  const explained = stopped ?? (reported && !/finish reason/.test(reported) ? reported : undefined);
  const empty = recording.tokens() === 0 && lost === undefined ? emptyReply : undefined;
  const ending = {
    flaw: explained ?? empty ?? lost ?? flawOf(finish?.finishReason, calls.length > 0),
    brokeOff: (explained ?? empty) === undefined && !finish?.finishReason.raw,
    usage: usageOf(finish?.usage, request, recording.tokens()),
  };
  if (calls.length > 0 && ending.flaw === undefined) {
    const signed = withReasoning(calls, reasoning, reasoningSignatures);
    return { text, reasoning, calls: withUniqueIds(signed, request.messages), ...ending };
  }
  // A grammar that starts at the first token leaves some servers thinking that all of it was reasoning.
  const misplaced = request.schema !== undefined && text.trim() === "";
  return misplaced ? { text: reasoning, reasoning: "", ...ending } : { text, reasoning, ...ending };
}

/** Gemini signs a call, and Anthropic a block of reasoning. */
function signatureOf({ providerMetadata }: { providerMetadata?: SharedV3ProviderMetadata }): { signature?: string } {
  const signature = providerMetadata?.server?.thoughtSignature ?? providerMetadata?.anthropic?.signature;
  return typeof signature === "string" ? { signature } : {};
}

function withReasoning(calls: ToolCall[], reasoning: string, signatures: string[]): ToolCall[] {
  // Several signed blocks are one text by now, for which no signature holds.
  const signature = signatures.length === 1 ? signatures[0] : undefined;
  const kept = signature ? { reasoning, signature } : reasoning ? { reasoning } : {};
  return calls.map((call, index) => (index === 0 ? { ...call, ...kept } : call));
}

/** Some servers give no ids, or the same ones in each reply. Nine letters and digits suit even Mistral's templates. */
function withUniqueIds(calls: ToolCall[], earlier: Message[]): ToolCall[] {
  const taken = new Set(["", ...earlier.flatMap(callsOf).map(({ id }) => id)]);
  return calls.map((call) => {
    let { id } = call;
    while (taken.has(id)) id = randomBytes(5).toString("hex").slice(1);
    taken.add(id);
    return { ...call, id };
  });
}

function flawOf(finish: LanguageModelV3FinishReason | undefined, called: boolean): string | undefined {
  if (!finish?.raw) return "the reply was cut off: the stream ended with no finish reason";
  if (finish.unified === "stop" || /^(eos|eos_token|end_turn|stop_sequence)$/.test(finish.raw)) return undefined;
  if (finish.unified === "tool-calls" && called) return undefined;
  return finish.unified === "length"
    ? "the reply was cut off at the model's token limit"
    : `the reply was cut off: ${reasonOf(finish.raw)}`;
}

function usageOf(
  usage: LanguageModelV3Usage | undefined,
  { messages, tools }: ModelRequest,
  saidTokens: number,
): Usage {
  const promptTokens = usage?.inputTokens.total;
  const completionTokens = usage?.outputTokens.total;
  if (promptTokens && completionTokens !== undefined) {
    return { promptTokens, completionTokens, cachedTokens: usage?.inputTokens.cacheRead };
  }
  return { promptTokens: estimatePrompt(messages, tools), completionTokens: saidTokens, estimated: true };
}
