import { checkPlanPaths } from "../../../engine/check-plan-paths.js";
import type { Diagnostic } from "../../../formats/diagnostic.js";
import { fieldsOf } from "../../../formats/json/is-record.js";
import type { Step } from "../../../formats/plan/plan-schema.js";
import { readPlan } from "../../../formats/plan/read-plan.js";
import { readJsonReply } from "../../../models/reply/read-json-reply.js";
import { adoptPlan } from "./adopt-plan.js";
import { assemblePlan } from "./assemble-plan.js";
import { checkImports } from "./check-imports.js";
import { doubtOutline } from "./doubt-outline.js";
import { mendOutline } from "./mend-outline.js";
import { mendPlanPaths } from "./mend-plan-paths.js";
import { outlineSchema } from "./outline-schema.js";
import { type PlanParts, planDocument } from "./plan-document.js";
import type { Checked, Planning } from "./planning.js";

interface Proposal {
  document: object;
  doubts: string[];
}

/** A planner's outline, or a whole bridge plan, as a plan that has passed every check. */
export function readPlannerReply(planning: Planning, text: string): Checked<Proposal> {
  const json = readJsonReply(text);
  if ("problem" in json) return { problems: [json.problem] };

  const fields = fieldsOf(json.value);
  if (Array.isArray(fields.steps)) {
    const heading = { $schema: "bridge-plan-v1", id: "plan_proposed", status: "pending" };
    const { value, diagnostics } = readPlan(
      JSON.stringify({ context: { objective: planning.sprint.title }, ...fields, ...heading }),
      "plan",
    );
    if (value === undefined)
      return { problems: diagnostics.filter(({ severity }) => severity === "error").map(describe) };
    const placed = mendPlanPaths(planning, value);
    const adopted = "value" in placed ? adoptPlan(planning, placed.value) : placed;
    return "value" in adopted ? check(planning, adopted.value, adopted.value.steps, []) : adopted;
  }

  const outline = outlineSchema.safeParse(json.value);
  if (!outline.success) {
    return {
      problems: outline.error.issues.map(
        ({ path }) => `"${path.join(".") || "files"}" is missing, empty or not in the form that was asked for.`,
      ),
    };
  }
  const mended = mendOutline(planning, outline.data);
  if ("problems" in mended) return mended;
  const parts = assemblePlan(planning, mended.value);
  // The rest of these prompts is our own words, and the project's code.
  const tasks = new Map(mended.value.sources.map(({ path, task }) => [path, task]));
  const worded = parts.steps.map((step) => ({ ...step, prompt: tasks.get(step.file_output ?? "") ?? "" }));
  return check(planning, parts, worded, doubtOutline(planning, mended.value));
}

function check(planning: Planning, parts: PlanParts, worded: Step[], doubts: string[]): Checked<Proposal> {
  const document = planDocument(planning, parts);
  const { value, diagnostics } = readPlan(JSON.stringify(document), "plan");
  const faults = [...diagnostics, ...(value ? checkPlanPaths(value, { root: planning.folder }) : [])];
  if (faults.length > 0) return { problems: faults.map(describe) };
  const imports = checkImports(planning, worded);
  if (imports.problems.length > 0) return { problems: imports.problems };
  return { value: { document, doubts: [...doubts, ...imports.doubts] } };
}

function describe({ message, fix }: Diagnostic): string {
  return fix === undefined ? message : `${message} (${fix})`;
}
