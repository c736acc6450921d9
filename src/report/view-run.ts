import { error, Refusal } from "../formats/diagnostic.js";
import type { Check, CriterionResult, Verdict } from "../formats/verdict.js";
import { BlobStore } from "../journal/blob-store.js";
import type { RecordedJudgement, StepOutline } from "../journal/events.js";
import { conversationType } from "../journal/events.js";
import { latestRunOf } from "../journal/find-run.js";
import { listRunIds, readRun } from "../journal/read-journal.js";
import {
  type Attempt,
  type RunState,
  type StepState,
  sumUsage,
  type TaskState,
  takesTurns,
} from "../journal/run-state.js";
import { faultOf } from "../journal/tell-person.js";
import { planningUsageOf } from "../missions/build/build-record.js";
import { listSpecs } from "../sprints/find-spec.js";
import { checkFreshness, type Freshness } from "./freshness.js";
import type { Spending } from "./list-costs.js";

import { type CommandView, type GateRunView, readHistory, withExitCode } from "./read-history.js";
import { overviewOf, type RunOverview, type StepStatus, statusOfStep } from "./run-overview.js";

export type { GateRunView };

/** A run as plain JSON. Its text is other people's, and is not yet escaped for any medium. */
export interface RunView
  extends RunOverview,
    Spending,
    Pick<RunState, "runId" | "kind" | "subject" | "title" | "file" | "branch" | "startedAt" | "updatedAt" | "spent"> {
  /** As it was last typed. */
  command?: string;
  verdict?: Verdict;
  /** Why it fell short, with the terminal's advice. */
  problems: NonNullable<RunState["problems"]>;
  /** Only landed work counts as proven. `earlier` landed in another run, whose report has their proof. */
  tally: { proven: number; earlier: number; total: number };
  tasks: TaskView[];
  attempts: AttemptView[];
  gateRuns: GateRunView[];
  commands: CommandView[];
  /** By task: when whatever it is doing now began. */
  activeAt: Record<string, string>;
}

export interface TaskView {
  id: string;
  title: string;
  dependsOn: string[];
  status: "pending" | "running" | "interrupted" | "stopped" | "unknown" | Verdict;
  /** Its gates are running. */
  judging: boolean;
  /** The files that a rollback put back. */
  restored: string[];
  startedAt?: string;
  endedAt?: string;
  commit?: string;
  reason?: string;
  steps: StepView[];
  /** Until the task is judged, they are `untested`. */
  criteria: CriterionResult[];
  checks: Check[];
  gates: RecordedJudgement["gates"];
  testsChanged?: RecordedJudgement["testsChanged"];
  deep?: RecordedJudgement["deep"];
}

export interface StepView extends Omit<StepOutline, "hash"> {
  status: StepStatus;
  /** Its answered requests in the whole run. */
  attempts: number;
  /** Those are turns. */
  takesTurns?: boolean;
  /** Why it failed, or why it is being asked again. */
  reason?: string;
  /** The request in flight. */
  asking?: StepState["asking"];
}

/** `prompt` and `reply` are blob ids; `viewStep` gives their text. Step 0 is the planner. */
export interface AttemptView extends Attempt {
  /** Counts from 1 within its step. */
  number: number;
  startedAt: string;
}

export async function viewRun(root: string, runId: string): Promise<RunView> {
  const run = openRun(root, runId);
  const { kind, subject, title, file, branch, startedAt, updatedAt, spent, verdict, problems = [] } = run;
  const overview = overviewOf(root, run, await freshnessOf(root, run));
  const blobs = new BlobStore(root, runId);
  const counts = new Map<string, number>();
  const attempts = run.attempts.map((attempt): AttemptView => {
    const key = `${attempt.task}/${attempt.step}`;
    const number = (counts.get(key) ?? 0) + 1;
    counts.set(key, number);
    return {
      ...attempt,
      number,
      answers: attempt.answers?.map((answer) => withExitCode(blobs, answer)),
      problem: attempt.problem && faultOf(attempt.problem),
      startedAt: new Date(Date.parse(attempt.endedAt) - attempt.milliseconds).toISOString(),
    };
  });
  const { gateRuns, commands, activeAt } = readHistory(root, runId);
  const tasks = [...run.tasks.values()].map((task) => viewTask(run, overview.state, task, counts));
  return {
    ...{ runId, kind, subject, title, file, branch, startedAt, updatedAt, spent, verdict, problems, ...overview },
    command: run.command,
    tally: tallyOf(tasks),
    tasks,
    attempts,
    gateRuns,
    commands,
    activeAt: Object.fromEntries(activeAt),
    usage: sumUsage(run.attempts),
    planningUsage: planningUsageOf(root, run),
  };
}

function tallyOf(tasks: TaskView[]): RunView["tally"] {
  const criteriaOf = (some: TaskView[]): CriterionResult[] => some.flatMap(({ criteria }) => criteria);
  const landed = tasks.filter(({ commit }) => commit);
  return {
    proven: criteriaOf(landed).filter(({ state }) => state === "proven").length,
    earlier: criteriaOf(landed.filter(({ checks }) => checks.length === 0)).length,
    total: criteriaOf(tasks).length,
  };
}

async function freshnessOf(root: string, run: RunState): Promise<Freshness | undefined> {
  if (latestRunOf(root, run)?.runId !== run.runId) return undefined;
  return (await checkFreshness(root, [run], run.kind === "spec" ? listSpecs(root).specs : [])).get(run.runId);
}

/** Only a listed id is opened, so an id from a URL cannot name another path. */
export function openRun(root: string, runId: string): RunState {
  const run = listRunIds(root).includes(runId) ? readRun(root, runId) : undefined;
  if (run) return run;
  throw new Refusal(
    error("run_not_found", `no such run: ${runId}`, { fix: "see what there is with: specproof status" }),
  );
}

function viewTask(run: RunState, state: RunOverview["state"], task: TaskState, counts: Map<string, number>): TaskView {
  const { id, title, dependsOn, startedAt, end, judgement } = task;
  const live = state === "running";
  const unended = live || state === "stopped" ? state : "interrupted";
  const begun = startedAt !== undefined || task.steps.size > 0;
  const unjudged = task.criteria.map(
    (criterion): CriterionResult => ({
      ...criterion,
      state: "untested",
      tests: [],
      evidence: end?.commit ? "it landed in an earlier run" : "it has not been judged",
    }),
  );
  return {
    ...{ id, title, dependsOn, startedAt, endedAt: end?.at, commit: end?.commit, reason: end?.reason },
    status: end?.verdict ?? (state === "detached" ? "unknown" : !begun ? "pending" : unended),
    judging: live && !end && isJudging(task),
    restored: task.restored ?? [],
    testsChanged: judgement?.testsChanged,
    deep: judgement?.deep,
    steps: [...task.steps.values()].map((step) =>
      summariseStep(step, statusOfStep(run, state, task, step), counts.get(`${id}/${step.id}`) ?? 0),
    ),
    criteria: judgement?.criteria.length ? judgement.criteria : unjudged,
    checks: judgement?.checks ?? [],
    gates: judgement?.gates ?? [],
  };
}

/** Gates are not journalled until they end, but they are what runs while no step has anything left to do. */
function isJudging({ steps, question }: TaskState): boolean {
  const isAtRest = ({ type, status, asking, said }: StepState): boolean => {
    if (asking) return false;
    if (type !== conversationType) return status !== "pending";
    const { calls = [], answers = [] } = said.findLast((one) => one.role === "assistant")?.attempt ?? {};
    return status === "completed" || calls[answers.length]?.name === "finish";
  };
  return steps.size > 0 && question === undefined && [...steps.values()].every(isAtRest);
}

function summariseStep(step: StepState, status: StepStatus, attempts: number): StepView {
  const { id, type, description, dependsOn, file } = step;
  const asking = status === "running" ? step.asking : undefined;
  const reason = step.reason ?? step.refusal?.problem ?? step.repair?.reason;
  return { id, type, description, dependsOn, file, status, attempts, takesTurns: takesTurns(step), reason, asking };
}
