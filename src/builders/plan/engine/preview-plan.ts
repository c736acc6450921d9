import type { Plan } from "../../../formats/plan/plan-schema.js";
import type { TaskState } from "../../../journal/run-state.js";
import { estimateTokens } from "../../../models/model.js";
import { drive } from "../../../schedule/drive.js";
import { createSchedule } from "../../../schedule/schedule.js";
import { readTextIfPresent } from "../../../workspace/read-text.js";
import { fitRequest } from "./fit-request.js";
import { linkSteps, loadedFiles } from "./link-steps.js";

export interface StepPreview {
  id: number;
  description: string;
  file?: string;
  /** `completed` in an earlier run, so that it would not be asked again. */
  status: "completed" | "not_run";
  attempts: number;
  /** From the files as they are now, without what earlier steps will add. */
  promptTokens?: number;
  /** Why its request could not be sent. */
  problem?: string;
}

/** A plan's steps in the order that one slot would take them, with no model and no write. */
export async function previewPlan(
  plan: Plan,
  root: string,
  task: TaskState | undefined,
  window?: number,
): Promise<StepPreview[]> {
  const linked = linkSteps(plan, root);
  const loaded = loadedFiles(plan, root).flatMap((file) => {
    const text = readTextIfPresent(root, file);
    return text === undefined ? [] : { file, text };
  });
  const previews: StepPreview[] = [];
  await drive(
    createSchedule(
      plan.steps.flatMap(({ id }) => linked.get(id) ?? []),
      "longest-chain",
    ),
    {
      slots: 1,
      async start(id) {
        const step = linked.get(id);
        if (!step) return "failed";
        const { description, file, hash } = step;
        const known = task?.steps.get(id);
        const done = known?.hash === hash && (known.status === "completed" || known.status === "accepted");
        const target = file === undefined ? undefined : readTextIfPresent(root, file);
        const fit = done ? undefined : fitRequest({ plan }, { step, target, loaded, outputs: [] }, window);
        const size =
          fit && "request" in fit ? { promptTokens: estimateTokens(Object.values(fit.request).join()) } : fit;
        previews.push({
          id,
          description,
          file,
          status: done ? "completed" : "not_run",
          attempts: done ? known.attempts : 0,
          ...size,
        });
        return "completed";
      },
    },
  );
  return previews;
}
