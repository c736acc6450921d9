import type { ModelRequest, Reply } from "../model.js";
import { collectReply } from "./collect-reply.js";
import { type Failure, failureOf } from "./failure.js";
import type { Chat } from "./kinds/server-kind.js";

/** Parts of a request that a server may refuse, known by its reason. The request is then sent without them. */
const refusable = [
  { part: "schema", reason: /format|schema|grammar|output_config|tool_choice/i },
  { part: "temperature", reason: /temperature/i },
] as const;

export interface Speaker {
  chat: Chat;
  model: string;
  address: string;
  contextTokens: number | undefined;
  /** What this make of server means by a reply with nothing in it. */
  emptyReply?: string;
}

/** One request, with no waiting and no second try at a server in trouble. */
export async function askOnce(speaker: Speaker, request: ModelRequest): Promise<Reply | Failure> {
  const { chat, model, address, contextTokens, emptyReply } = speaker;
  const started = performance.now();
  // A reply that we stop reading would otherwise keep the server's slot.
  const done = new AbortController();
  try {
    const stream = await chat({ ...request, signal: AbortSignal.any([done.signal, request.signal ?? []].flat()) });
    const reply = await collectReply(stream, request, contextTokens, emptyReply);
    return { kind: "reply", model, server: address, ...reply, milliseconds: Math.round(performance.now() - started) };
  } catch (thrown) {
    const failure = failureOf(thrown);
    const refused = refusable.find(({ part, reason }) => request[part] !== undefined && reason.test(failure.reason));
    if (refused === undefined || ![400, 422, 500].includes(failure.status ?? 0)) return failure;
    return await askOnce(speaker, { ...request, [refused.part]: undefined });
  } finally {
    done.abort();
  }
}
