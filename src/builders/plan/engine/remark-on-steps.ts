import type { TaskState } from "../../../journal/run-state.js";
import { isTestFile } from "../../../languages/index.js";
import { tryExamples } from "../../../proof/examples/try-examples.js";
import type { Remark } from "../../../proof/judgement.js";
import type { PlanRun } from "./plan-run.js";

/** What the plan builder knows against its own work. A sprint that was finished by hand may have no plan. */
export async function remarkOnSteps(task: TaskState, run: PlanRun | undefined): Promise<Remark[]> {
  return [...remarkOnSkips(task), ...(run ? await remarkOnExamples(task, run) : [])];
}

/** A skipped step is work that was asked for and not done, whatever the gates say. */
function remarkOnSkips(task: TaskState): Remark[] {
  const skipped = [...task.steps.values()].filter(({ status }) => status === "skipped");
  if (skipped.length === 0) return [];
  const evidence = skipped.map(({ id, reason }) => `step ${id} was skipped: ${reason}`).join("\n");
  return [{ name: "steps_completed", status: "WARN", evidence }];
}

/** A small model's code often passes the tests and still contradicts the very examples that it was shown. */
function remarkOnExamples(task: TaskState, run: PlanRun): Promise<Remark[]> {
  const { folder, journal, plan, sprint, gates, signal } = run;
  const asked = [plan.context.objective, ...(sprint?.criteria.map(({ text }) => text) ?? [])];
  const done = [...task.steps.values()].filter(({ status }) => status === "completed");
  const files = new Set(
    done.flatMap(({ file, bySmallModel }) => (bySmallModel && file && !isTestFile(file) ? file : [])),
  );
  const written = [...files].map((file) => {
    const writers = done.filter((step) => step.file === file);
    const prompts = writers.map(({ id }) => plan.steps.find((step) => step.id === id)?.prompt);
    const found = writers[0]?.found;
    return { folder, file, before: found ? journal.blobs.text(found) : "", task: [...asked, ...prompts].join("\n") };
  });
  return tryExamples(written, { ...gates, root: journal.root, signal });
}
