import { isDone } from "../formats/verdict.js";
import type { RecordedJudgement } from "./events.js";
import { resumeCommand } from "./next-command.js";
import type { Attempt, RunState, TaskState } from "./run-state.js";
import { type ModelUsage, sumUsage } from "./sum-usage.js";

/** The RStack stage that every task of ours belongs to. */
export const stageId = "07-code";

/** builder.json, from what the journal observed. No word of it comes from a reply. */
export function builderDocument(run: RunState, task: TaskState): object {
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
