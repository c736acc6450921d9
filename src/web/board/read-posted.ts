import type { IncomingMessage } from "node:http";
import { json as readJson } from "node:stream/consumers";
import type * as z from "zod/mini";
import { type BoardReply, failure } from "./reply.js";

const largestBody = 64 * 1024;

/** The body of a request that changes something, or the reply that refuses it. */
export async function readPosted<Schema extends z.ZodMiniObject>(
  request: IncomingMessage,
  schema: Schema,
): Promise<{ data: z.output<Schema> } | BoardReply> {
  const length = request.headers["content-length"];
  if (length === undefined) return failure(411, "bad_usage", "the request needs a Content-Length");
  if (Number(length) > largestBody) return failure(413, "too_large", "the text is over 64 KB", "shorten it");
  const { data } = schema.safeParse(await readJson(request).catch(() => undefined));
  return data ? { data } : failure(400, "bad_usage", `send JSON with ${Object.keys(schema.shape).join(", ")}`);
}
