import { isDone } from "../formats/verdict.js";
import type { RecordedJudgement } from "./events.js";
import type { RunState, TaskState } from "./run-state.js";
import { sumUsage } from "./sum-usage.js";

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
  const total = (field: "promptTokens" | "completionTokens"): number => usage.reduce((sum, row) => sum + row[field], 0);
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
    risks: (judgement?.checks ?? [])
      .filter((check) => check.status !== "PASS")
      .map((check) => `${check.name}: ${check.evidence}`),
    next_steps: isDone(status) ? [] : [`specproof run ${run.file}`],
    memory_summary: observed,
    stage_summaries: [{ stage_id: stageId, ...observed }],
    context: { prompt_tokens: total("promptTokens"), completion_tokens: total("completionTokens") },
  };
}

function describeGate({ command, passed, tests }: RecordedJudgement["gates"][number]): string {
  const result = tests ? `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped` : undefined;
  return `${command} (${result ?? (passed ? "passed" : "failed")})`;
}
