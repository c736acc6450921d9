import path from "node:path";
import { askModel } from "../engine/ask-model.js";
import { checkPlanPaths } from "../engine/check-plan-paths.js";
import type { Diagnostic } from "../formats/diagnostic.js";
import type { Plan } from "../formats/plan/plan-schema.js";
import { readPlan } from "../formats/plan/read-plan.js";
import { accept, type Reading } from "../formats/reading.js";
import { plannerStep } from "../journal/events.js";
import type { Stop } from "../models/model.js";
import { readText, readTextIfPresent } from "../workspace/read-text.js";
import { writeJson } from "../workspace/write-atomically.js";
import { planSprint } from "./planner/plan-sprint.js";
import type { SpecRun } from "./spec-run.js";
import type { Sprint } from "./sprint.js";

export const planFileOf = ({ id }: Sprint): string => `.bober/plans/${id}.json`;

/** The sprint's plan on disk, unless the planner wrote it for criteria that have since changed. */
export function storedPlan(root: string, sprint: Sprint): Reading<Plan> | undefined {
  const text = readTextIfPresent(root, planFileOf(sprint));
  const reading = text === undefined ? undefined : readPlan(text, planFileOf(sprint));
  return (reading?.value?.planned_from ?? sprint.inputHash) === sprint.inputHash ? reading : undefined;
}

export function planFaults(reading: Reading<Plan>, root: string, allowRead?: string[]): Diagnostic[] {
  const paths = reading.value ? checkPlanPaths(reading.value, { root, allowRead, locate: reading.locate }) : [];
  return [...reading.diagnostics, ...paths].filter(({ severity }) => severity === "error");
}

/** The sprint's plan, checked against the copy that it will run in. The planner writes one if there is none. */
export async function obtainPlan(
  run: SpecRun,
  sprint: Sprint,
  folder: string,
): Promise<{ kind: "plan"; plan: Plan } | { kind: "failed"; reason: string } | Stop> {
  const { root, journal, spec, hint, signal } = run;
  const file = planFileOf(sprint);
  let reading = storedPlan(root, sprint);
  if (!reading) {
    const model = await run.models.planner();
    const planned = await planSprint({
      ...run.tests,
      folder,
      spec,
      sprint,
      hint,
      signal,
      contextTokens: model.contextTokens,
      ask: (request) =>
        askModel(
          { journal, task: sprint.id, step: plannerStep, model, role: "planner", budget: run.budget },
          { ...request, signal },
        ),
    });
    if (planned.kind !== "plan") return planned;
    writeJson(path.join(root, file), planned.document);
    reading = readPlan(readText(root, file), file);
  }
  const faults = planFaults(reading, folder, run.allowRead);
  if (faults.length === 0) return { kind: "plan", plan: accept(reading) };
  return { kind: "failed", reason: faults.map(({ line, message }) => `${file}:${line ?? 1} ${message}`).join("\n") };
}
