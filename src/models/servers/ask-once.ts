import { randomBytes } from "node:crypto";
import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart, LanguageModelV3Usage } from "@ai-sdk/provider";
import { hashOf } from "../../formats/hash-of.js";
import {
  callsOf,
  estimatePrompt,
  type Message,
  type ModelRequest,
  picturesOf,
  type Reply,
  type Stop,
  saysTooLong,
  type ToolCall,
  toolsRefused,
  type Usage,
} from "../model.js";
import { withOwnOriginals, withoutOriginal, withThinkingThatHolds } from "../original-reply.js";
import { inWords, withPicturesFromUser } from "../pictures.js";
import { reportedCost } from "../prices.js";
import { recordReply } from "../record-reply.js";
import { failureOf, HttpError, passingStatus, reasonOf, type ServerFailure } from "./failure.js";
import { gatherParts } from "./gather-parts.js";
import type { Chat } from "./server-kind.js";

/** Parts of a request that a server may refuse, known by its reason. The request is then sent without them. */
const refusable = [
  { part: "schema", reason: /format|schema|grammar|output_config|tool_choice|m(in|ax)_?items/i },
  { part: "temperature", reason: /temperature/i },
] as const;

/** The server takes tools, but could not read the call that its model wrote. */
const unreadableCall = /pars(e|ing) tool.?call|failed to call a function|tool call validation/i;
const namesTools = /\btools?(\b|_)|function.?call|--jinja/i;

type Finish = Extract<LanguageModelV3StreamPart, { type: "finish" }>;

interface Speaker {
  chat: Chat;
  model: string;
  address: string;
  contextTokens: number | undefined;
  /** What this make of server means by a reply with nothing in it. */
  emptyReply?: string;
  /** As the server's listing says. */
  takesPictures?: boolean;
  /** It refuses its own thinking once anything before that has changed. */
  bindsThinking?: boolean;
  /** The hashes of the pictures that it has refused. One may have been damaged, so the next is still tried. */
  refusedPictures: Set<string>;
  /** The settings that it is not sent, by `keyOf`. Each that it refuses is added. */
  unsent: Set<string>;
}

/** One request, with no waiting and no second try at a server in trouble. */
export async function askOnce(speaker: Speaker, asked: ModelRequest): Promise<Reply | Stop | ServerFailure> {
  const request = { ...asked, messages: withOwnOriginals(asked.messages, speaker.model) };
  for (const { part } of refusable) if (speaker.unsent.has(keyOf(part, asked))) request[part] = undefined;
  const { chat, model, address, contextTokens, emptyReply } = speaker;
  const shown = messagesFor(speaker, request);
  const bound = speaker.bindsThinking ? withThinkingThatHolds({ ...request, messages: shown }) : undefined;
  const messages = bound?.messages ?? shown;
  const started = performance.now();
  const answered = (reply: Awaited<ReturnType<typeof collectReply>>): Reply => ({
    kind: "reply",
    model,
    server: address,
    ...reply,
    original: reply.original && { ...reply.original, follows: bound?.follows },
    milliseconds: Math.round(performance.now() - started),
  });
  // A reply that we stop reading would otherwise keep the server's slot.
  const done = new AbortController();
  try {
    const stream = await chat({
      ...request,
      messages,
      signal: AbortSignal.any([done.signal, request.signal ?? []].flat()),
    });
    return answered(await collectReply(untilBusy(stream), request, contextTokens, emptyReply));
  } catch (thrown) {
    const failure = failureOf(thrown);
    const { status = 0, reason } = failure;
    const simpler = [400, 422, 500].includes(status) ? withoutRefused(speaker, request, reason) : undefined;
    if (simpler) return await askOnce(speaker, simpler);
    if (messages.flatMap(picturesOf).length > 0 && mayRefusePictures(status, reason)) {
      const reply = await askOnce(speaker, { ...request, messages: inWords(request.messages) });
      if (reply.kind === "reply")
        for (const { base64 } of messages.flatMap(picturesOf)) speaker.refusedPictures.add(hashOf(base64));
      return reply;
    }
    if (!request.tools?.length || ![400, 404, 422, 500].includes(status)) return failure;
    if (unreadableCall.test(reason)) {
      const promptTokens = estimatePrompt(request.messages, request.tools);
      const usage = { promptTokens, completionTokens: 0, estimated: true };
      return answered({ text: "", reasoning: "", flaw: `the server could not read the call: ${reason}`, usage });
    }
    // A model's name may hold the word too.
    const words = /tool/i.test(model) ? reason.replaceAll(model, "") : reason;
    // A request that is too long may have the tools' tokens counted among the others.
    return namesTools.test(words) && !saysTooLong(words)
      ? toolsRefused(`${address} answered ${status}: ${reason}`)
      : failure;
  } finally {
    done.abort();
  }
}

/** A server that refuses one schema may take another. */
function keyOf(part: (typeof refusable)[number]["part"], { schema }: ModelRequest): string {
  return part === "schema" && schema ? hashOf(JSON.stringify(schema)) : part;
}

function withoutRefused({ unsent }: Speaker, request: ModelRequest, said: string): ModelRequest | undefined {
  const refused = refusable.find(({ part, reason }) => request[part] !== undefined && reason.test(said));
  if (refused) {
    unsent.add(keyOf(refused.part, request));
    return request;
  }
  const reasoned = request.messages.some(
    (message) => message.role === "assistant" && message.original?.parts.some(({ type }) => type === "reasoning"),
  );
  return reasoned && /reasoning|thinking|encrypted.content/i.test(said)
    ? { ...request, messages: request.messages.map(withoutOriginal) }
    : undefined;
}

function messagesFor({ takesPictures, refusedPictures }: Speaker, { messages }: ModelRequest): Message[] {
  if (takesPictures === false) return inWords(messages);
  const wasRefused = (message: Message): boolean =>
    picturesOf(message).some(({ base64 }) => refusedPictures.has(hashOf(base64)));
  return withPicturesFromUser(messages.flatMap((message) => (wasRefused(message) ? inWords([message]) : message)));
}

/** Many a refusal says only that a message is not a string. Asking again in words shows whether pictures were the cause. */
function mayRefusePictures(status: number, reason: string): boolean {
  if (unreadableCall.test(reason) || saysTooLong(reason)) return false;
  return [400, 404, 413, 415, 422].includes(status) || (status === 500 && /image|vision|modal/i.test(reason));
}

/** A server that has said 200 can still say that it is busy, and that is no fault of the reply. */
async function* untilBusy(stream: AsyncIterable<LanguageModelV3StreamPart>): AsyncIterable<LanguageModelV3StreamPart> {
  for await (const part of stream) {
    const said = part.type === "error" ? part.error : part.type === "finish" && part.finishReason.raw;
    const status = said ? passingStatus(said) : undefined;
    if (status !== undefined) throw new HttpError(status, reasonOf(said));
    yield part;
  }
}

/** Reads a stream to its end. Whatever else goes wrong once a server has said 200 is a flaw of the reply. */
async function collectReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  request: ModelRequest,
  contextTokens: number | undefined,
  emptyReply: string | undefined,
): Promise<Pick<Reply, "text" | "reasoning" | "calls" | "original" | "flaw" | "brokeOff" | "usage" | "usd">> {
  const recording = recordReply(request, contextTokens);
  const calls: ToolCall[] = [];
  const parts = gatherParts();
  let reported: string | undefined;
  let stopped: string | undefined;
  let lost: string | undefined;
  let finish: Finish | undefined;
  try {
    for await (const part of stream) {
      if (part.type === "finish") finish = part;
      else if (part.type === "error") reported ??= `the reply ended in an error: ${reasonOf(part.error)}`;
      else if (part.type === "text-delta") stopped = recording.add("text", part.delta);
      else if (part.type === "reasoning-delta") stopped = recording.add("reasoning", part.delta);
      else if (part.type === "tool-input-start") stopped = recording.add("calls", `\n${part.toolName} `);
      else if (part.type === "tool-input-delta") stopped = recording.add("calls", part.delta);
      else if (part.type === "tool-call" && request.tools)
        calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
      parts.add(part);
      if (stopped) break;
    }
  } catch (thrown) {
    if (thrown instanceof HttpError) throw thrown;
    lost = `the reply was cut off: ${reasonOf(thrown)}`;
  }
  const { text, reasoning } = recording.said;
  // A provider reports a missing finish reason as an error of its own.
  const explained = stopped ?? (reported && !/finish reason/.test(reported) ? reported : undefined);
  const empty = recording.tokens() === 0 && lost === undefined ? emptyReply : undefined;
  const reason = finishReasonOf(finish);
  const ending = {
    flaw: explained ?? empty ?? lost ?? flawOf(reason, calls.length > 0),
    brokeOff: (explained ?? empty) === undefined && !reason?.raw,
    usage: usageOf(finish?.usage, request, recording.tokens()),
    usd: reportedCost(finish?.usage.raw),
  };
  if (request.tools && ending.flaw === undefined) {
    const made = calls.length > 0 ? withUniqueIds(calls, request.messages) : undefined;
    if (made || !request.schema) return { text, reasoning, calls: made, original: parts.original(), ...ending };
  }
  // A grammar that starts at the first token leaves some servers thinking that all of it was reasoning.
  const misplaced = request.schema !== undefined && text.trim() === "";
  return misplaced ? { text: reasoning, reasoning: "", ...ending } : { text, reasoning, ...ending };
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

/** OpenAI names no reason for a reply that ends well. Its count of tokens, which comes last, shows that it is whole. */
function finishReasonOf(finish: Finish | undefined): LanguageModelV3FinishReason | undefined {
  if (!finish) return undefined;
  const { unified, raw } = finish.finishReason;
  const whole = !["other", "error"].includes(unified) && finish.usage.outputTokens.total !== undefined;
  return { unified, raw: raw ?? (whole ? unified : undefined) };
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
    const { cacheRead, cacheWrite } = usage.inputTokens;
    return { promptTokens, completionTokens, cachedTokens: cacheRead, cacheWriteTokens: cacheWrite || undefined };
  }
  return { promptTokens: estimatePrompt(messages, tools), completionTokens: saidTokens, estimated: true };
}
