import {
  callsOf,
  estimatePrompt,
  type Message,
  type ModelRequest,
  type Reply,
  type Stop,
  toolsRefused,
} from "../model.js";
import { collectReply } from "./collect-reply.js";
import { type Failure, failureOf } from "./failure.js";
import type { Chat } from "./kinds/server-kind.js";

/** Parts of a request that a server may refuse, known by its reason. The request is then sent without them. */
const refusable = [
  { part: "schema", reason: /format|schema|grammar|output_config|tool_choice/i },
  { part: "temperature", reason: /temperature/i },
] as const;

/** The server takes tools, but could not read the call that its model wrote. */
const unreadableCall = /pars(e|ing) tool.?call|failed to call a function|tool call validation/i;
const namesTools = /\btools?(\b|_)|function.?call|--jinja/i;
/** Such a reason may count the tools' tokens among the others. */
const tooLong = /context (length|size|window)|too long/i;

export interface Speaker {
  chat: Chat;
  model: string;
  address: string;
  contextTokens: number | undefined;
  /** What this make of server means by a reply with nothing in it. */
  emptyReply?: string;
}

/** One request, with no waiting and no second try at a server in trouble. */
export async function askOnce(speaker: Speaker, request: ModelRequest): Promise<Reply | Stop | Failure> {
  const { chat, model, address, contextTokens, emptyReply } = speaker;
  const started = performance.now();
  const answered = (reply: Awaited<ReturnType<typeof collectReply>>): Reply => ({
    kind: "reply",
    model,
    server: address,
    ...reply,
    milliseconds: Math.round(performance.now() - started),
  });
  // A reply that we stop reading would otherwise keep the server's slot.
  const done = new AbortController();
  try {
    const stream = await chat({ ...request, signal: AbortSignal.any([done.signal, request.signal ?? []].flat()) });
    return answered(await collectReply(stream, request, contextTokens, emptyReply));
  } catch (thrown) {
    const failure = failureOf(thrown);
    const { status = 0, reason } = failure;
    const simpler = [400, 422, 500].includes(status) ? withoutRefused(request, reason) : undefined;
    if (simpler) return await askOnce(speaker, simpler);
    if (!request.tools?.length || ![400, 404, 422, 500].includes(status)) return failure;
    if (unreadableCall.test(reason)) {
      const promptTokens = estimatePrompt(request.messages, request.tools);
      const usage = { promptTokens, completionTokens: 0, estimated: true };
      return answered({ text: "", reasoning: "", flaw: `the server could not read the call: ${reason}`, usage });
    }
    // A model's name may hold the word too.
    const words = /tool/i.test(model) ? reason.replaceAll(model, "") : reason;
    return namesTools.test(words) && !tooLong.test(words)
      ? toolsRefused(`${address} answered ${status}: ${reason}`)
      : failure;
  } finally {
    done.abort();
  }
}

function withoutRefused(request: ModelRequest, said: string): ModelRequest | undefined {
  const refused = refusable.find(({ part, reason }) => request[part] !== undefined && reason.test(said));
  if (refused) return { ...request, [refused.part]: undefined };
  const reasoned = request.messages.flatMap(callsOf).some(({ reasoning }) => reasoning !== undefined);
  return reasoned && /reasoning|thinking/i.test(said)
    ? { ...request, messages: request.messages.map(withoutReasoning) }
    : undefined;
}

function withoutReasoning(message: Message): Message {
  if (message.role !== "assistant") return message;
  return { ...message, calls: message.calls?.map(({ reasoning, ...call }) => call) };
}
