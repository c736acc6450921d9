import type { IncomingMessage } from "node:http";
import path from "node:path";
import { json as readJson } from "node:stream/consumers";
import * as z from "zod/mini";
import { answer } from "../../actions/answer.js";
import { failure, json, type Reply } from "./reply.js";
import { listedSpec } from "./view-spec.js";

const largestBody = 64 * 1024;
const answerSchema = z.object({ file: z.string(), questionId: z.string(), answer: z.string() });
export type PostedAnswer = z.infer<typeof answerSchema>;

/** The one request that changes anything. */
export async function postAnswer(root: string, request: IncomingMessage): Promise<Reply> {
  const length = request.headers["content-length"];
  if (length === undefined) return failure(411, "bad_usage", "an answer needs a Content-Length");
  if (Number(length) > largestBody) return failure(413, "too_large", "the answer is over 64 KB", "shorten it");
  const { data } = answerSchema.safeParse(await readJson(request).catch(() => undefined));
  if (!data) return failure(400, "bad_usage", "an answer is JSON with file, questionId and answer");
  const spec = path.join(root, listedSpec(root, data.file).file);
  return json(await answer({ project: root, spec, questionId: data.questionId, answer: data.answer }));
}
