import path from "node:path";
import * as z from "zod/mini";
import type { ReviseOptions, ReviseOutcome } from "../../actions/revise.js";
import { messageOf, Refusal } from "../../formats/diagnostic.js";
import { plainLine } from "../../formats/plain-text.js";
import type { Revision } from "../../formats/sprint/revision.js";
import { listedSpec } from "./view-spec.js";

export const feedbackSchema = z.object({
  file: z.string(),
  feedback: z.string(),
  quoted: z.boolean(),
  approve: z.optional(z.string()),
});
type PostedFeedback = z.infer<typeof feedbackSchema>;

/** What waits for approval, or the run that has begun. */
type FeedbackReply = { revision: Revision } | { runId: string };

/** What the person who started the board chose. No request can set any of it. */
export type BoardFlags = Omit<ReviseOptions, "feedback">;

/** Answers once the run has begun. It goes on in this process, and the page follows it as any other. */
export async function postRevision(
  root: string,
  { file, ...posted }: PostedFeedback,
  flags: BoardFlags,
): Promise<FeedbackReply> {
  const spec = path.join(root, listedSpec(root, file).file);
  const { revise } = await import("../../actions/revise.js");
  return new Promise((resolve, reject) => {
    const end = ({ runId, revision, diagnostics }: ReviseOutcome): void => {
      if (runId !== null) resolve({ runId });
      else if (revision && diagnostics[0]?.code === "approval_needed") resolve({ revision });
      else reject(new Refusal(diagnostics));
    };
    const fail = (thrown: unknown): void => {
      console.error(plainLine(`revise: ${messageOf(thrown)}`));
      reject(thrown);
    };
    revise({ ...flags, ...posted, project: root, spec, listener: (_, { runId }) => resolve({ runId }) }).then(
      end,
      fail,
    );
  });
}
