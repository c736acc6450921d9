import path from "node:path";
import type { Finding, Reading } from "../reading.js";
import { checkDependencies } from "../rules/check-dependencies.js";
import { readDocument } from "../rules/read-document.js";
import { shown } from "../rules/suggest-choice.js";
import { planDefinition } from "./plan-definition.js";
import { type Plan, planSchema, type Step } from "./plan-schema.js";

export function readPlan(text: string, file: string): Reading<Plan> {
  return readDocument(text, file, { usable: planSchema, definition: planDefinition, relations });
}

function relations({ steps, context }: Plan): Finding[] {
  const graph = steps.map(({ id, depends_on }, index) => ({
    id,
    dependsOn: depends_on,
    idPath: ["steps", index, "id"],
    listPath: ["steps", index, "depends_on"],
  }));
  return [
    ...checkDependencies("step", graph),
    ...steps.flatMap(checkKeys),
    ...steps.flatMap(checkTarget),
    ...checkProject(context.project),
  ];
}

function checkKeys({ id, validation }: Step, index: number): Finding[] {
  if (validation?.type !== "contains_keys" || validation.keys?.length) return [];
  const message = `step ${id} is validated by contains_keys, but names no key`;
  const fix = "list them in validation.keys";
  return [{ severity: "warning", code: "missing_field", path: ["steps", index, "validation"], message, fix }];
}

/** What the name alone shows. Links and protected files need the project, and are checked before a run. */
function checkTarget({ id, file_output: target }: Step, index: number): Finding[] {
  if (target === undefined) return [];
  const at = { path: ["steps", index, "file_output"], fix: "give a path from the project's root, inside it" };
  const writes = `step ${id} writes ${shown(target)}`;
  if (/^\.\.(\\|$)/.test(path.win32.normalize(target))) {
    return [{ severity: "error", code: "path_outside_project", message: `${writes}, outside the project`, ...at }];
  }
  if (!path.win32.isAbsolute(target)) return [];
  return [{ severity: "warning", code: "absolute_path", message: `${writes}, an absolute path`, ...at }];
}

function checkProject(project: string | undefined): Finding[] {
  // Windows' rule takes /home/me as well as C:\Users\me.
  if (project === undefined || path.win32.isAbsolute(project)) return [];
  const message = `context.project is ${shown(project)}, which is not an absolute path`;
  const fix = "make it absolute, or leave it out to use the current project";
  return [{ severity: "warning", code: "relative_path", path: ["context", "project"], message, fix }];
}
