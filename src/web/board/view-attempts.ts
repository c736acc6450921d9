import { readFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { type StepDetail, viewStep } from "../../actions/view-step.js";
import { eventSchema } from "../../journal/events.js";
import { journalFile } from "../../journal/read-journal.js";

export interface AttemptsView extends StepDetail {
  attempts: (StepDetail["attempts"][number] & { sentBack?: string })[];
}

const typed = z.object({ type: z.string() });

/** A step in detail. An attempt that was written, and then sent back by the gates, says why. */
export function viewAttempts(root: string, runId: string, taskId: string, stepId: number): AttemptsView {
  const detail = viewStep(root, runId, taskId, stepId);
  const reasons = new Map<number, string>();
  const journal = readFileSync(path.join(root, journalFile(runId)), "utf8");
  let number = 0;
  for (const line of journal.split("\n").slice(0, -1)) {
    const data: unknown = JSON.parse(line);
    if (!["attempt_ended", "repair_started"].includes(typed.parse(data).type)) continue;
    const event = eventSchema.parse(data);
    if (event.type === "attempt_ended" && event.task === taskId && event.step === stepId) number++;
    const repair =
      event.type === "repair_started" && event.task === taskId && event.steps.find(({ id }) => id === stepId);
    if (repair) reasons.set(number, repair.reason);
  }
  return { ...detail, attempts: detail.attempts.map((each) => ({ ...each, sentBack: reasons.get(each.number) })) };
}
