import { existsSync } from "node:fs";
import path from "node:path";
import type { Plan, Step } from "../../../formats/plan/plan-schema.js";
import { namedNewSources } from "./named-sources.js";
import type { Checked, Planning } from "./planning.js";
import { didYouMean, existingPath, similarPaths } from "./similar-paths.js";

/** Sees to it that each file that a whole plan modifies or refers to exists, or is created by the plan. */
export function mendPlanPaths(planning: Planning, plan: Plan): Checked<Plan> {
  const created = new Set([
    ...namedNewSources(planning).filter((file) => plan.steps.some(({ file_output }) => file_output === file)),
    ...plan.steps.flatMap(({ type, file_output }) =>
      type === "code_modification" || file_output === undefined ? [] : path.posix.normalize(file_output),
    ),
  ]);
  const problems: string[] = [];
  const renamed = new Map<string, string>();
  function mend(file: string, use: string): string {
    const tidy = path.posix.normalize(file);
    if (created.has(tidy) || existsSync(path.resolve(planning.folder, file))) return file;
    const meant = existingPath(planning, tidy);
    if (meant === undefined)
      problems.push(`${file} ${use}, but does not exist.${didYouMean(similarPaths(planning, tidy))}`);
    else renamed.set(file, meant);
    return meant ?? file;
  }

  const mended = plan.steps.map((step): Step => {
    if (step.type !== "code_modification" || step.file_output === undefined) return step;
    return { ...step, file_output: mend(step.file_output, 'is to be modified (a new file needs "code_generation")') };
  });
  const context = Object.entries(plan.context.files_context).map(
    ([file, mark]) => [mend(file, 'is in "files_context"'), mark] as const,
  );
  if (problems.length > 0) return { problems };

  const respell = (text: string): string => text.replace(/[\w./-]{0,200}\w/g, (word) => renamed.get(word) ?? word);
  const steps = mended.map((step) => ({
    ...step,
    description: respell(step.description),
    prompt: respell(step.prompt),
  }));
  return { value: { ...plan, steps, context: { ...plan.context, files_context: Object.fromEntries(context) } } };
}
