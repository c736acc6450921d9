import path from "node:path";
import { checkPlanPaths } from "../engine/check-plan-paths.js";
import type { Diagnostic } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import type { Plan } from "../formats/plan/plan-schema.js";
import { readPlan } from "../formats/plan/read-plan.js";
import { accept, type Reading } from "../formats/reading.js";
import type { Stop } from "../models/model.js";
import { readText, readTextIfPresent } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { planSprint } from "./planner/plan-sprint.js";
import { plannerAsker } from "./planner-asker.js";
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
  const { spec, hint, signal } = run;
  const { root } = run.journal;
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
      ask: plannerAsker(run, sprint.id, model),
    });
    if (planned.kind !== "plan") return planned;
    keepPlan(run, sprint, `${JSON.stringify(planned.document, null, 2)}\n`);
    reading = readPlan(readText(root, file), file);
  }
  const faults = planFaults(reading, folder, run.allowRead);
  if (faults.length === 0) return { kind: "plan", plan: accept(reading) };
  return { kind: "failed", reason: faults.map(({ line, message }) => `${file}:${line ?? 1} ${message}`).join("\n") };
}

/** Stores a sprint's new plan. The one that it replaces may hold a person's edits, and is kept beside it. */
export function keepPlan({ journal: { root }, gates }: SpecRun, sprint: Sprint, text: string): void {
  const file = planFileOf(sprint);
  const old = readTextIfPresent(root, file);
  if (old === text) return;
  if (old !== undefined) {
    const kept = `${file}.${hashOf(old).slice(0, 8)}.old`;
    writeAtomically(path.join(root, kept), old);
    gates.onNotice?.(`${file} was planned for criteria that have since changed; it is kept as ${kept}`);
  }
  writeAtomically(path.join(root, file), text);
}
