import type { IncomingMessage } from "node:http";
import path from "node:path";
import * as z from "zod/mini";
import type { ReviseOptions, ReviseOutcome } from "../../actions/revise.js";
import { messageOf, Refusal } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import { readPosted } from "./read-posted.js";
import { type BoardReply, json } from "./reply.js";
import { listedSpec } from "./view-spec.js";

const feedbackSchema = z.object({
  file: z.string(),
  feedback: z.string(),
  quoted: z.boolean(),
  approve: z.optional(z.string()),
});

/** What the person who started the board chose. No request can set any of it. */
export type BoardFlags = Omit<ReviseOptions, "feedback">;

/** Gives the revision that waits for approval, or the run once it has begun. That goes on in this process. */
export async function postRevision(root: string, request: IncomingMessage, flags: BoardFlags): Promise<BoardReply> {
  const posted = await readPosted(request, feedbackSchema);
  if (!("data" in posted)) return posted;
  const { file, ...given } = posted.data;
  const spec = path.join(root, listedSpec(root, file).file);
  const { revise } = await import("../../actions/revise.js");
  return new Promise((resolve, reject) => {
    const begin: ReviseOptions["listener"] = (_entry, { runId }) => resolve(json({ runId }));
    const end = ({ runId, revision, diagnostics }: ReviseOutcome): void => {
      if (runId === null && diagnostics[0]?.code === "approval_needed") resolve(json({ revision }));
      else reject(new Refusal(diagnostics));
    };
    const fail = (thrown: unknown): void => {
      // The page may have had its answer by now.
      if (!(thrown instanceof Refusal)) console.error(plainLine(`revise: ${messageOf(thrown)}`));
      reject(thrown);
    };
    revise({ ...flags, ...given, project: root, spec, listener: begin }).then(end, fail);
  });
}
