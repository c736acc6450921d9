import path from "node:path";
import { askModel, replyOf } from "../../engine/ask-model.js";
import { checkPlanPaths } from "../../engine/check-plan-paths.js";
import { runPlan } from "../../engine/run-plan.js";
import { writeStatus } from "../../engine/write-status.js";
import type { Diagnostic } from "../../formats/diagnostic.js";
import { hashOf } from "../../formats/hash-of.js";
import type { Plan } from "../../formats/plan/plan-schema.js";
import { readPlan } from "../../formats/plan/read-plan.js";
import { accept, type Reading } from "../../formats/reading.js";
import type { Sprint } from "../../formats/sprint/sprint.js";
import { plannerStep } from "../../journal/events.js";
import { taskOf } from "../../journal/run-state.js";
import type { Model, ModelRequest, Reply, Stop } from "../../models/model.js";
import { withFileLock } from "../../workspace/lock.js";
import { readText, readTextIfPresent } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { BuildEnd, Builder, Job } from "../builder.js";
import { planSprint } from "./planner/plan-sprint.js";

/** Runs the sprint's bridge plan, which the planner writes if there is none. */
export const planBuilder: Builder = { build };

async function build(job: Job): Promise<BuildEnd> {
  const { sprint, copy, journal } = job;
  const planned = await obtainPlan(job);
  if (planned.kind !== "plan") return planned;
  const { plan } = planned;
  writeStatus(journal.root, planFileOf(sprint), "in_progress");
  const judge = () => job.judge({ testsChanged: plan.tests_changed });
  return runPlan({ ...job, plan, folder: copy.folder, taskId: sprint.id, judge });
}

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
async function obtainPlan(job: Job): Promise<{ kind: "plan"; plan: Plan } | { kind: "failed"; reason: string } | Stop> {
  const { spec, sprint, hint, signal } = job;
  const { folder } = job.copy;
  const { root } = job.journal;
  const file = planFileOf(sprint);
  let reading = storedPlan(root, sprint);
  if (!reading) {
    const model = await job.models.planner();
    const planned = await planSprint({
      ...job.tests,
      folder,
      spec,
      sprint,
      hint,
      signal,
      contextTokens: model.contextTokens,
      ask: plannerAsker(job, model),
    });
    if (planned.kind !== "plan") return planned;
    keepPlan(job, sprint, `${JSON.stringify(planned.document, null, 2)}\n`);
    reading = readPlan(readText(root, file), file);
  }
  const faults = planFaults(reading, folder, job.allowRead);
  if (faults.length === 0) return { kind: "plan", plan: accept(reading) };
  return { kind: "failed", reason: faults.map(({ line, message }) => `${file}:${line ?? 1} ${message}`).join("\n") };
}

/** Asks the planner about a sprint. What it had answered before a crash is played back first, and not paid for twice. */
function plannerAsker(
  { sprint: { id: task }, journal, budget, signal }: Job,
  model: Model,
): (request: ModelRequest) => Promise<Reply | Stop> {
  const count = taskOf(journal.run, task).steps.get(plannerStep)?.attempts ?? 0;
  const all = journal.run.attempts.filter((attempt) => attempt.task === task && attempt.step === plannerStep);
  const answered = all.slice(all.length - count);
  return async (request) => {
    const known = answered.shift();
    if (known) return replyOf(journal, known);
    return askModel({ journal, task, step: plannerStep, model, role: "planner", budget }, { ...request, signal });
  };
}

/** Stores a sprint's new plan. The one that it replaces may hold a person's edits, and is kept beside it. */
export function keepPlan(
  { journal: { root }, gates }: Pick<Job, "journal" | "gates">,
  sprint: Sprint,
  text: string,
): void {
  const file = planFileOf(sprint);
  withFileLock(root, () => {
    const old = readTextIfPresent(root, file);
    if (old === text) return;
    if (old !== undefined) {
      const kept = `${file}.${hashOf(old).slice(0, 8)}.old`;
      writeAtomically(path.join(root, kept), old);
      gates.onNotice?.(`${file} was planned for criteria that have since changed; it is kept as ${kept}`);
    }
    writeAtomically(path.join(root, file), text);
  });
}
