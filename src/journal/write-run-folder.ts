import path from "node:path";
import { validationDocument } from "../formats/validation/validation-document.js";
import { isDone } from "../formats/verdict.js";
import { writeAtomically, writeJson } from "../workspace/write-atomically.js";
import type { RecordedJudgement } from "./events.js";
import { resumeCommand } from "./next-command.js";
import { runFolder } from "./read-journal.js";
import { type Attempt, type ModelUsage, type RunState, sumUsage, type TaskState } from "./run-state.js";

const taskFolder = (run: RunState, task: TaskState): string => `${runFolder(run.runId)}/tasks/${task.id}`;

export const contractFile = (run: RunState, task: TaskState): string => `${taskFolder(run, task)}/builder.json`;

/** Projects the journal into RStack's files: those of the run, and the contracts of `tasks`. */
export function writeRunFolder(root: string, run: RunState, tasks: Iterable<TaskState> = run.tasks.values()): void {
  for (const task of tasks) {
    writeJson(path.join(root, contractFile(run, task)), builderDocument(run, task));
    writeJson(path.join(root, taskFolder(run, task), "validation.json"), validationOf(task));
  }
  const folder = path.join(root, runFolder(run.runId));
  const all = [...run.tasks.values()];
  writeJson(path.join(folder, "manifest.json"), manifestOf(root, run));
  writeJson(path.join(folder, "tasks.json"), { run_id: run.runId, tasks: all.map((task) => taskEntry(run, task)) });
  const evidence = all.flatMap((task) => evidenceOf(run, task));
  writeAtomically(path.join(folder, "evidence.jsonl"), evidence.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

/** A task that ended short of its last judgement's verdict says why in a check of its own. */
function validationOf({ id, end, judgement }: TaskState): object {
  const verdict = end?.verdict ?? "BLOCKED";
  const { checks = [], criteria = [], tree } = judgement ?? {};
  const explained = isDone(verdict) || judgement?.verdict === verdict;
  const unfinished = { name: "task_finished", status: "FAIL", evidence: end?.reason ?? "it has not ended" } as const;
  return validationDocument({
    taskId: id,
    verdict,
    checks: explained ? checks : [...checks, unfinished],
    criteria,
    tree,
  });
}

function manifestOf(root: string, run: RunState): object {
  return {
    schema_version: 2,
    run_id: run.runId,
    created_at: run.startedAt,
    updated_at: run.updatedAt,
    ...(run.phase === "ended" && { completed_at: run.updatedAt }),
    goal: run.title,
    mode: "express",
    status: run.phase === "open" ? "IN_PROGRESS" : run.phase === "ended" && isDone(run.verdict) ? "DONE" : "BLOCKED",
    project_root: root,
    workflow: "specproof",
  };
}

function statusOf({ end, startedAt }: TaskState): string {
  if (!end) return startedAt ? "IN_PROGRESS" : "PENDING";
  return isDone(end.verdict) ? "PASS" : end.verdict;
}

function taskEntry(run: RunState, task: TaskState): object {
  return {
    id: task.id,
    title: task.title,
    status: statusOf(task),
    acceptance_criteria: task.criteria.map(({ id, text }) => `${id}: ${text}`),
    stage_artifacts: [{ stage_id: stageId, artifact: "builder.json", path: contractFile(run, task) }],
    output_dir: taskFolder(run, task),
  };
}

function evidenceOf(run: RunState, task: TaskState): object[] {
  if (!task.end) return [];
  const about = { ts: task.end.at, task_id: task.id };
  return [
    ...(task.judgement?.gates ?? []).map(({ command, passed }) => ({
      ...about,
      kind: "command",
      status: passed ? "PASS" : "FAIL",
      evidence: command,
    })),
    { ...about, kind: "validation", status: statusOf(task), evidence: `${taskFolder(run, task)}/validation.json` },
  ];
}

/** The RStack stage that every task of ours belongs to. */
const stageId = "07-code";

/** builder.json, from what the journal observed. No word of it comes from a reply. */
function builderDocument(run: RunState, task: TaskState): object {
  const { end, judgement } = task;
  const status = end?.verdict ?? "BLOCKED";
  const reason = end?.reason ?? run.stopReason ?? "it has not run";
  const summary = isDone(status) ? `Completed: ${task.title}` : `Not completed: ${task.title} (${reason})`;
  const testsRun = judgement?.gates.length ? judgement.gates.map(describeGate) : ["SKIPPED: no gate ran"];
  const observed = { work_done: summary, evidence: [...testsRun, ...(end?.commit ? [`commit ${end.commit}`] : [])] };
  const attempts = run.attempts.filter((attempt) => attempt.task === task.id);
  const usage = sumUsage(attempts);
  const total = (field: "promptTokens" | "completionTokens" | "milliseconds"): number =>
    usage.reduce((sum, row) => sum + row[field], 0);
  return {
    task_id: task.id,
    agent: "builder",
    harness: "specproof",
    model: attempts.at(-1)?.model ?? null,
    status,
    summary,
    files_modified: end?.modified ?? [],
    files_deleted: end?.deleted ?? [],
    tests_run: testsRun,
    criteria_tests: (judgement?.criteria ?? [])
      .filter(({ tests }) => tests.length > 0)
      .map(({ id, tests }) => ({ criterion: id, tests: [...new Set(tests)] })),
    tests_changed: judgement?.testsChanged ?? [],
    risks: (judgement?.checks ?? [])
      .filter((check) => check.status !== "PASS")
      .map((check) => `${check.name}: ${check.evidence}`),
    next_steps: isDone(status) ? [] : [resumeCommand(run)],
    memory_summary: observed,
    stage_summaries: [{ stage_id: stageId, ...observed }],
    context: { prompt_tokens: total("promptTokens"), completion_tokens: total("completionTokens") },
    cost: costOf(usage),
    execution: {
      tools_used: judgement?.gates.map(({ command }) => command) ?? [],
      requests: attempts.length,
      refused_replies: attempts.filter(({ problem }) => problem !== undefined).length,
      model_ms: total("milliseconds"),
      last_gates_ms: Math.round(judgement?.gates.reduce((sum, gate) => sum + gate.milliseconds, 0) ?? 0),
    },
    routing: routingOf(attempts),
  };
}

/** A sum of money is given only where a price was set, and is an estimate where the token counts are ours. */
function costOf(usage: ModelUsage[]): object {
  const priced = usage.filter(({ usd }) => usd !== undefined);
  const field = priced.some(({ estimated }) => estimated) ? "estimated_usd" : "actual_usd";
  return {
    ...(priced.length > 0 && { [field]: priced.reduce((sum, { usd = 0 }) => sum + usd, 0) }),
    unpriced_models: usage.filter(({ usd }) => usd === undefined).map(({ model }) => model),
    tokens: usage.reduce((sum, row) => sum + row.promptTokens + row.completionTokens, 0),
  };
}

function routingOf(attempts: Attempt[]): object {
  const routes = new Map<string, Pick<Attempt, "role" | "model" | "server"> & { requests: number }>();
  for (const { role, model, server } of attempts) {
    const key = JSON.stringify([role, model, server]);
    routes.set(key, { role, model, server, requests: (routes.get(key)?.requests ?? 0) + 1 });
  }
  const escalated = attempts.filter(({ role }) => role === "stronger").map(({ step }) => step);
  return { routes: [...routes.values()], escalated_steps: [...new Set(escalated)] };
}

function describeGate({ command, passed, tests }: RecordedJudgement["gates"][number]): string {
  const result = tests ? `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped` : undefined;
  return `${command} (${result ?? (passed ? "passed" : "failed")})`;
}
