import type { Check, CriterionResult, Verdict } from "../formats/verdict.js";
import { nextCommand } from "../journal/next-command.js";
import { type ModelUsage, type RunState, type StepState, sumUsage, type TaskState } from "../journal/run-state.js";
import { contractFile } from "../journal/write-run-folder.js";
import { hadNothingToDo, statusOfStep } from "./run-overview.js";

export { shellWord } from "../journal/next-command.js";

export interface TaskSummary {
  taskId: string;
  title: string;
  verdict: Verdict;
  /** The path of its builder.json. */
  contract: string;
  commit?: string;
  /** Where a sprint's unlanded work is, for a person to see and edit. It lies outside the project. */
  folder?: string;
  reason?: string;
  checks: Check[];
  criteria: CriterionResult[];
}

export interface StepSummary {
  id: number;
  status: "completed" | "failed" | "skipped" | "not_run";
  attempts: number;
  reason?: string;
}

export interface RunSummary {
  /** Null when a spec waits for answers, so that no run began. */
  runId: string | null;
  verdict: Verdict;
  tasks: TaskSummary[];
  /** For a plan. */
  steps?: StepSummary[];
  /** For a spec. */
  branch?: string;
  /** True when the run was cut short, by its server for example. Running it again carries on. */
  stopped: boolean;
  /** True when every sprint had landed before. */
  nothingToDo?: boolean;
  usage: ModelUsage[];
  /** The command that a person would most likely type now. */
  next?: string;
}

export function summariseRun(run: RunState, folders?: ReadonlyMap<string, string>): RunSummary {
  const tasks = [...run.tasks.values()];
  const steps = tasks.flatMap((task) => [...task.steps.values()].map((step) => summariseStep(run, task, step)));
  return {
    runId: run.runId,
    verdict: run.verdict ?? "FAIL",
    tasks: tasks.map((task) => ({ ...summariseTask(run, task), folder: folders?.get(task.id) })),
    steps: run.kind === "plan" ? steps : undefined,
    branch: run.branch,
    stopped: run.phase !== "ended",
    ...(hadNothingToDo(run) && { nothingToDo: true }),
    usage: sumUsage(run.attempts),
    next: nextCommand(run),
  };
}

function summariseTask(run: RunState, task: TaskState): TaskSummary {
  const { id, title, end, judgement } = task;
  const { verdict = "BLOCKED", commit, reason } = end ?? {};
  const { checks = [], criteria = [] } = judgement ?? {};
  return { taskId: id, title, verdict, contract: contractFile(run, task), commit, reason, checks, criteria };
}

/** As the board has it, in the four words that programs know. */
function summariseStep(run: RunState, task: TaskState, step: StepState): StepSummary {
  const { id, attempts, reason } = step;
  const status = statusOfStep(run, "stopped", task, step);
  if (status === "sent back") return { id, status: "failed", attempts, reason: "what it wrote failed the proof" };
  const hasEnded = status === "completed" || status === "failed" || status === "skipped";
  return { id, status: hasEnded ? status : "not_run", attempts, reason };
}
