import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import * as z from "zod";
import { simplifySchema } from "../../simplify-schema.js";
import type { Chat, PostToServer, ServedModel } from "./server-kind.js";

const maxLineLength = 16 * 2 ** 20;

const event = z.object({
  error: z.unknown().optional(),
  message: z.object({ content: z.string().optional(), thinking: z.string().optional() }).optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});

/** Its `/v1` cuts a long prompt without a word. Its own API can be told to refuse one, and to forget none of it later. */
export function chatWithOllama(post: PostToServer, { name, contextTokens }: ServedModel): Chat {
  return async ({ messages, temperature, schema, signal }) => {
    const request = {
      model: name,
      messages,
      stream: true,
      truncate: false,
      shift: false,
      format: schema && simplifySchema(schema.schema),
      options: { num_ctx: contextTokens, num_predict: contextTokens, temperature },
    };
    return partsOf(await post("/api/chat", request, signal));
  };
}

async function* partsOf(response: Response): AsyncIterable<LanguageModelV3StreamPart> {
  for await (const line of linesOf(response)) {
    if (line.trim() === "") continue;
    const { error, message, done, done_reason = "stop", prompt_eval_count, eval_count } = event.parse(JSON.parse(line));
    if (error) yield { type: "error", error };
    if (message?.thinking) yield { type: "reasoning-delta", id: "", delta: message.thinking };
    if (message?.content) yield { type: "text-delta", id: "", delta: message.content };
    if (!done) continue;
    yield {
      type: "finish",
      finishReason: {
        raw: done_reason,
        unified: done_reason === "stop" || done_reason === "length" ? done_reason : "other",
      },
      usage: {
        inputTokens: { total: prompt_eval_count, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
        outputTokens: { total: eval_count, text: undefined, reasoning: undefined },
      },
    };
  }
}

async function* linesOf({ body }: Response): AsyncIterable<string> {
  let line = "";
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const [first, ...others] = chunk.split("\n");
    line += first;
    if (line.length > maxLineLength) throw new Error("the server sent a line with no end");
    for (const next of others) {
      yield line;
      line = next;
    }
  }
  yield line;
}
