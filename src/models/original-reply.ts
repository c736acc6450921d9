import * as z from "zod";
import { hashOf } from "../formats/hash-of.js";
import type { Message, ModelRequest, OriginalReply } from "./model.js";

const metadata = z.optional(z.record(z.string(), z.record(z.string(), z.json())));
const original = z.object({
  parts: z.array(z.object({ type: z.enum(["text", "reasoning", "call"]), text: z.string(), metadata })),
  metadata,
  follows: z.optional(z.string()),
});

export function parseOriginal(json: string): OriginalReply {
  return original.parse(JSON.parse(json));
}

/** Its words and calls stay. */
export function withoutOriginal(message: Message): Message {
  return message.role === "assistant" ? { ...message, original: undefined } : message;
}

/** After a change of model. Reasoning and signatures are their own model's, and another refuses them. */
export function withOwnOriginals(messages: Message[], model: string): Message[] {
  return messages.map((message) =>
    message.role === "assistant" && (message.original?.model ?? model) !== model ? withoutOriginal(message) : message,
  );
}

/**
 * For a model that refuses its own thinking once anything before it has changed, as by a trim. A reply keeps its
 * thinking only while it follows the very prompt that it answered. `follows` is what the next reply will follow.
 */
export function withThinkingThatHolds({ messages, tools }: ModelRequest): { messages: Message[]; follows: string } {
  let follows = hashOf(JSON.stringify(tools ?? []));
  const held = messages.map((message) => {
    const answered = message.role === "assistant" ? message.original?.follows : undefined;
    const sent = answered === undefined || answered === follows ? message : withoutOriginal(message);
    follows = hashOf(follows + JSON.stringify(sent));
    return sent;
  });
  return { messages: held, follows };
}
