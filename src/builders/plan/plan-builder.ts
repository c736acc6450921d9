import path from "node:path";
import type { Diagnostic } from "../../formats/diagnostic.js";
import { hashOf } from "../../formats/hash-of.js";
import type { Plan } from "../../formats/plan/plan-schema.js";
import { readPlan } from "../../formats/plan/read-plan.js";
import { accept, type Reading } from "../../formats/reading.js";
import type { Sprint } from "../../formats/sprint/sprint-contract-schema.js";
import { type Claim, plannerStep } from "../../journal/events.js";
import { taskOf } from "../../journal/run-state.js";
import { isTestFile } from "../../languages/index.js";
import { askModel, replyOf } from "../../models/ask-model.js";
import { isSmall, type Model, type Stop } from "../../models/model.js";
import { listChanges } from "../../workspace/list-changes.js";
import { withFileLock } from "../../workspace/lock.js";
import { readBytes, readText, readTextIfPresent } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { writeStatus } from "../../workspace/write-status.js";
import { Agent } from "../agent/agent.js";
import type { BuildEnd, Builder, Job } from "../builder.js";
import { checkPlanPaths } from "./engine/check-plan-paths.js";
import type { PlanRun } from "./engine/plan-run.js";
import { runPlan } from "./engine/run-plan.js";
import { judgeWorkByHand } from "./judge-work-by-hand.js";
import { amendPlan, askForAmendment, updateAllowedTests } from "./planner/amend-plan.js";
import { holdsTest } from "./planner/place-tests.js";
import { type PlanSprintOptions, planSprint } from "./planner/plan-sprint.js";

/** Runs the sprint's bridge plan, which the planner writes if there is none. */
export const planBuilder: Builder = { build };

/** How often one run of a sprint may put a failure to the planner. */
const mostQuestions = 2;

async function build(job: Job): Promise<BuildEnd> {
  const { sprint, copy, journal } = job;
  const task = taskOf(journal.run, sprint.id);
  const unplanned = storedPlan(journal.root, sprint) ? undefined : await judgeWorkByHand(job);
  if (unplanned) return unplanned;
  const planned = await obtainPlan(job);
  if (planned.kind !== "plan") return planned;
  writeStatus(journal.root, planFileOf(sprint), "in_progress");

  function amendedRun(stored: Plan): PlanRun {
    const plan = amendPlan(stored, task.amendments);
    const judge: PlanRun["judge"] = (remarks) => job.judge(claimOf(plan, copy.folder), remarks);
    return { ...job, plan, folder: copy.folder, taskId: sprint.id, judge };
  }
  const byHand = await judgeWorkByHand(job, amendedRun(planned.plan));
  if (byHand) return byHand;

  for (;;) {
    if (task.question !== undefined) {
      const { plan } = amendedRun(planned.plan);
      const amendment = await askForAmendment(await plannerOptions(job), plan, task.question);
      if ("kind" in amendment) return amendment;
      journal.append({ type: "plan_amended", task: task.id, amendment });
    }
    const { amendments } = task;
    const end = await runPlan({
      ...amendedRun(planned.plan),
      mayAskPlanner: async () => (task.questionsSettled ?? 0) < mostQuestions && !isSmall(await job.models.planner()),
      amendmentFor: (judgement) => updateAllowedTests(judgement, job.testsChanged, amendments),
    });
    if (end.kind !== "failed" || (task.question === undefined && task.amendments === amendments)) return end;
  }
}

/** A test's writer may have passed over the planner's name for it, and linked it by its ids or a comment. */
function claimOf({ steps, tests_changed, criteria_tests, summary, planned_from }: Plan, folder: string): Claim {
  const files = new Set(steps.flatMap(({ file_output = "" }) => (isTestFile(file_output) ? file_output : [])));
  const written = [...files].map((file) => readBytes(folder, file)?.toString() ?? "");
  const isWritten = (name: string): boolean => !planned_from || written.some((text) => holdsTest(text, name));
  const criteriaTests = criteria_tests
    .map(({ criterion, tests }) => ({ criterion, tests: tests.filter(isWritten) }))
    .filter(({ tests }) => tests.length > 0);
  return { summary, testsChanged: tests_changed, criteriaTests };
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
  const { sprint } = job;
  const { folder } = job.copy;
  const { root } = job.journal;
  const file = planFileOf(sprint);
  let reading = storedPlan(root, sprint);
  if (!reading) {
    const planned = await planSprint(await plannerOptions(job));
    if (planned.kind !== "plan") return planned;
    keepPlan(job, sprint, `${JSON.stringify(planned.document, null, 2)}\n`);
    reading = readPlan(readText(root, file), file);
  }
  const faults = planFaults(reading, folder, job.allowRead);
  if (faults.length === 0) return { kind: "plan", plan: accept(reading) };
  return { kind: "failed", reason: faults.map(({ line, message }) => `${file}:${line ?? 1} ${message}`).join("\n") };
}

/** A map of the repository and a look at one file need about this much. */
const leastWindowToLook = 8000;

async function plannerOptions(job: Job): Promise<PlanSprintOptions> {
  const { spec, sprint, hint, signal, copy, models, journal } = job;
  const model = await models.planner();
  const { contextTokens } = model;
  // An agent has tools of its own, and a run that fell back to plans has found that its model calls none.
  const callsNone = model instanceof Agent || taskOf(journal.run, sprint.id).builder?.forRun === true;
  const looks = !callsNone && !isSmall(model) && (contextTokens ?? Infinity) >= leastWindowToLook;
  const { moved } = taskOf(journal.run, sprint.id);
  const earlier = moved?.revised ? await listChanges(copy.root, copy.start, moved.tree) : [];
  return {
    ...job.tests,
    addedEarlier: earlier.flatMap(({ file, status }) => (status === "added" ? file : [])),
    folder: copy.folder,
    spec,
    planned: job.planned,
    subjects: job.subjects,
    sprint,
    hint,
    signal,
    contextTokens,
    mayChange: job.testsChanged.map(({ test }) => test),
    smallPlanner: isSmall(model),
    smallBuilder: isSmall(await models.builder()),
    sight: looks ? { root: copy.root, folder: copy.folder, contextTokens } : undefined,
    ...plannerAsker(job, model),
  };
}

/** Asks the planner about a sprint. What it had answered before a crash is played back first, and not paid for twice. */
function plannerAsker(
  { sprint: { id: task }, journal, budget, signal }: Job,
  model: Model,
): Pick<PlanSprintOptions, "ask" | "onRejected"> {
  const count = taskOf(journal.run, task).steps.get(plannerStep)?.attempts ?? 0;
  const all = journal.run.attempts.filter((attempt) => attempt.task === task && attempt.step === plannerStep);
  const answered = all.slice(all.length - count);
  let known: (typeof all)[number] | undefined;
  return {
    async ask(request) {
      known = answered.shift();
      if (known) return replyOf(journal, known);
      return askModel({ journal, task, step: plannerStep, model, role: "planner", budget }, { ...request, signal });
    },
    onRejected(problems) {
      if (!known) journal.append({ type: "reply_refused", task, step: plannerStep, problem: problems.join("\n") });
    },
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
