import { linkSteps } from "../builders/plan/engine/link-steps.js";
import { runPlan } from "../builders/plan/engine/run-plan.js";
import type { WorkResult } from "../builders/work-until-proven.js";
import { versionOf } from "../builders/write-output.js";
import { type Diagnostic, error } from "../formats/diagnostic.js";
import type { Plan } from "../formats/plan/plan-schema.js";
import { isDone, type Verdict } from "../formats/verdict.js";
import { latestRunOf, withRunLock } from "../journal/find-run.js";
import type { Journal } from "../journal/journal.js";
import { resumeCommand } from "../journal/next-command.js";
import { staysFailed, type TaskState, taskOf } from "../journal/run-state.js";
import type { Stop } from "../models/model.js";
import { prepareFolderJudge } from "../proof/judge-folder.js";
import type { Judge, Remark } from "../proof/judgement.js";
import { readBytes } from "../workspace/read-text.js";
import { writeStatus } from "../workspace/write-status.js";
import { conductRun, type RunEnd, type RunSetting, refuseHint } from "./conduct-run.js";
import { revertWrites } from "./revert-writes.js";

/** Runs or resumes a checked plan in the project itself. `file` is the plan's path from the project's root. */
export function runLonePlan(setting: RunSetting, plan: Plan, file: string): Promise<RunEnd> {
  const { root } = setting;
  const start = { kind: "plan", subject: plan.id, title: plan.context.objective, file } as const;
  return withRunLock(root, start, async () => {
    const previous = setting.again ? undefined : latestRunOf(root, start);
    const task = previous?.tasks.get(plan.id);
    const unchanged = task !== undefined && hasSameSteps(task, plan, root);
    if (unchanged && staysFailed(task, setting.hint)) {
      return conductRun(setting, start, previous, async (journal, diagnostics) => report(journal, task, diagnostics));
    }
    const completed = unchanged && task.hasCompleted === true;
    if (completed) refuseHint(setting.hint, previous, "add --again, to have the plan written anew");
    else await setting.models.builder();
    return conductRun(setting, start, previous, (journal, diagnostics) =>
      carryOut({ setting, plan, journal, diagnostics, completed }),
    );
  });
}

/** By the journal and the plan's present text, never by its `status`. */
function hasSameSteps(task: TaskState, plan: Plan, root: string): boolean {
  return [...linkSteps(plan, root).values()].every(({ id, hash }) => task.steps.get(id)?.hash === hash);
}

interface Work {
  setting: RunSetting;
  plan: Plan;
  journal: Journal;
  diagnostics: Diagnostic[];
  /** A completed plan is only judged again: no model is asked, and a failure rolls nothing back. */
  completed: boolean;
}

async function carryOut({ setting, plan, journal, diagnostics, completed }: Work): Promise<Verdict | Stop> {
  const { root, models, budget, gates, signal, hint } = setting;
  const { file } = journal.run;
  journal.append({
    type: "tasks_listed",
    tasks: [{ id: plan.id, title: plan.context.objective, dependsOn: [], criteria: [] }],
  });
  const task = taskOf(journal.run, plan.id);
  if (task.end && !completed) journal.append({ type: "attempts_renewed", task: task.id });
  if (!completed) {
    // Someone who cleared the plan's work away, with git say, gets it written again from the journal.
    const lost = filesTakenBack(root, task);
    if (lost.length > 0 && lost.length === filesChanged(task).length) revertWrites(journal, task.id);
    journal.append({ type: "task_started", task: task.id, carried: true });
    writeStatus(root, file, "in_progress");
  }

  const judgeFolder = await prepareFolderJudge(root, gates, () => task.writes.length);
  const judge: Judge = (remarks = []) => judgeFolder([...remarkOnLostFiles(filesTakenBack(root, task)), ...remarks]);
  const run = { plan, folder: root, taskId: task.id, journal, models, budget, gates, signal, judge, hint };
  // A rollback that a crash cut short is finished, since half-restored files must not be judged.
  const result: WorkResult =
    task.rollingBack === undefined
      ? await runPlan(run, { repair: !completed })
      : { kind: "failed", reason: task.rollingBack };
  if (result.kind === "stop") return result;

  const verdict = result.kind === "done" ? result.judgement.verdict : "FAIL";
  const reason = result.kind === "failed" ? result.reason : undefined;
  const rollBack = reason !== undefined && plan.rollback_strategy === "revert_files" && !completed;
  if (rollBack) {
    journal.announce({ type: "rollback_started", task: task.id, reason });
    diagnostics.push(...revertWrites(journal, task.id).diagnostics);
  }
  journal.append({
    type: "task_ended",
    task: task.id,
    verdict,
    modified: filesChanged(task),
    deleted: [],
    reason,
    hint,
  });
  return report(journal, task, diagnostics);
}

/** Tells the plan's file, and the user, how its task ended. */
function report({ root, run }: Journal, { end, hasCompleted }: TaskState, diagnostics: Diagnostic[]): Verdict {
  const { verdict = "FAIL", reason } = end ?? {};
  const { file } = run;
  const fix = hasCompleted
    ? `mend what has changed since the plan was completed, or have it written anew: ${resumeCommand(run)} --again`
    : `for fresh attempts, with --hint "…" if you can help: ${resumeCommand(run)}`;
  if (reason !== undefined) diagnostics.unshift(error("plan_failed", reason, { file, fix }));
  writeStatus(root, file, isDone(verdict) ? "completed" : "failed");
  return verdict;
}

function filesChanged({ writes }: TaskState): string[] {
  return [...new Set(writes.map(({ file }) => file))];
}

/** The files that completed steps changed, and that someone has since put back as they were before the plan. */
function filesTakenBack(root: string, { writes, steps }: TaskState): string[] {
  const original = new Map(writes.toReversed().map(({ file, before }) => [file, before?.blob ?? ""]));
  const latest = new Map(writes.map(({ file, after }) => [file, after]));
  const completed = new Set([...steps.values()].flatMap(({ status, file }) => (status === "completed" && file) || []));
  return [...completed].filter(
    (file) => original.get(file) !== latest.get(file) && versionOf(readBytes(root, file)) === original.get(file),
  );
}

/** Gates may pass without the plan's work, which is then no reason to call it done. */
function remarkOnLostFiles(files: readonly string[]): Remark[] {
  if (files.length === 0) return [];
  const evidence = `what the plan wrote is gone from ${files.join(", ")}; --again writes it afresh`;
  return [{ name: "outputs_present", status: "WARN", evidence }];
}
