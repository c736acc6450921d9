import { statSync } from "node:fs";
import path from "node:path";
import { checkPlanPaths } from "../builders/plan/engine/check-plan-paths.js";
import { type Diagnostic, error, hasErrors, Refusal } from "../formats/diagnostic.js";
import { parseJson } from "../formats/json/parse-json.js";
import type { Plan } from "../formats/plan/plan-schema.js";
import { readPlan } from "../formats/plan/read-plan.js";
import { accept } from "../formats/reading.js";
import { findSpec, type SpecFile } from "../sprints/find-spec.js";
import { findForeignSpec } from "../sprints/foreign-specs.js";
import { findProject } from "../workspace/find-project.js";
import { relativePath } from "../workspace/project-path.js";
import { readText } from "../workspace/read-text.js";
import type { ActionOptions } from "./outcome.js";

type Runnable = { root: string; diagnostics: Diagnostic[] } & ({ plan: Plan; file: string } | { specFile: SpecFile });

/** What `run` was given, checked, with the project that it works in. A file goes by its content, anything else is a spec's id. */
export async function findRunnable(
  target: string,
  options: ActionOptions & { allowRead?: string[] },
  { write = true } = {},
): Promise<Runnable> {
  const current = findProject(options);
  const foreign = target.endsWith(".json") ? undefined : findForeignSpec(current, target, options.cwd);
  if (foreign) {
    const { previewSpec, writeSpec } = await import("../missions/write-spec.js");
    const made = write ? await writeSpec(current, foreign) : undefined;
    const specFile = made ? findSpec(current, made.file) : await previewSpec(current, foreign);
    return { root: current, diagnostics: (made ?? specFile).diagnostics, specFile };
  }
  const isPath = /\/|\.json$/.test(target);
  const absolute = [options.cwd ?? ".", current]
    .map((from) => path.resolve(from, target))
    .find((file) => {
      // A folder may well share its name with a spec.
      const found = statSync(file, { throwIfNoEntry: false });
      return found && (isPath || !found.isDirectory());
    });
  if (absolute === undefined) {
    if (!isPath) return specAt(current, target);
    throw new Refusal(
      error("file_not_found", `${target} does not exist`, { fix: "name a plan's file, or a spec's file or id" }),
    );
  }

  const shown = relativePath(current, absolute);
  const text = readText(current, absolute);
  const document = accept(parseJson(text, shown));
  if (
    typeof document === "object" &&
    document !== null &&
    !("steps" in document) &&
    ("specId" in document || "features" in document)
  ) {
    const inAnotherProject = options.project === undefined && absolute.includes(`${path.sep}.bober${path.sep}`);
    return specAt(inAnotherProject ? findProject({ cwd: path.dirname(absolute) }) : current, absolute);
  }

  const reading = readPlan(text, shown);
  const plan = accept(reading);
  const named = options.project === undefined ? plan.context.project : undefined;
  const root = named ? findProject({ cwd: current, project: named }) : current;
  const file = relativePath(root, absolute);
  const diagnostics = [
    ...reading.diagnostics,
    ...checkPlanPaths(plan, { root, planFile: file, allowRead: options.allowRead, locate: reading.locate }),
  ];
  if (hasErrors(diagnostics)) throw new Refusal(diagnostics);
  return { root, diagnostics, plan, file };
}

function specAt(root: string, idOrPath: string): Runnable {
  const specFile = findSpec(root, idOrPath);
  return { root, diagnostics: specFile.diagnostics, specFile };
}
