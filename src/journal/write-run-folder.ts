import path from "node:path";
import { validationDocument } from "../formats/validation/validation-document.js";
import { isDone } from "../formats/verdict.js";
import { writeAtomically, writeJson } from "../workspace/write-atomically.js";
import { builderDocument, stageId } from "./builder-document.js";
import { runFolder } from "./read-journal.js";
import type { RunState, TaskState } from "./run-state.js";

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
