import { type TaskState, taskOf } from "../../journal/run-state.js";
import { interrupted } from "../../models/ask-model.js";
import { entriesOf, git, tryGit } from "../../workspace/git.js";
import { readBytes } from "../../workspace/read-text.js";
import type { BuildEnd, Job, SprintCopy } from "../builder.js";
import { recordJudgement, unlessAborted } from "../work-until-proven.js";
import { versionOf } from "../write-output.js";
import { linkSteps } from "./engine/link-steps.js";
import type { PlanRun } from "./engine/plan-run.js";
import { remarkOnSteps } from "./engine/remark-on-steps.js";
import { recordSteps } from "./engine/run-plan.js";
import { noAmendment } from "./planner/amend-plan.js";

/**
 * Sees to it that what a person did in a sprint's folder is judged before any model is asked. It ends the build if
 * that work holds although the plan, if there is one, never ran to its end.
 */
export async function judgeWorkByHand(job: Job, run?: PlanRun): Promise<BuildEnd | undefined> {
  const { journal, copy, signal } = job;
  const task = taskOf(journal.run, job.sprint.id);
  const unfinished = () => [...task.steps.values()].filter(({ status }) => status === "pending");
  const steps = run ? [...linkSteps(run.plan, run.folder).values()] : [];
  const allRan =
    run !== undefined &&
    steps.every(({ id, hash }) => task.steps.get(id)?.hash === hash && task.steps.get(id)?.output !== undefined);

  if (allRan) {
    // Only repairs are open. With those withdrawn, running the plan starts by judging.
    const isOpen = unfinished().length > 0 || task.question !== undefined;
    if (!isOpen || (!task.retried && (await filesEditedByHand(copy, task)).length === 0)) return undefined;
    if (task.question !== undefined) journal.append({ type: "plan_amended", task: task.id, amendment: noAmendment });
    recordSteps(run);
    for (const { id } of unfinished().filter(({ repair }) => repair))
      journal.append({ type: "step_ended", task: task.id, step: id, status: "completed" });
    return undefined;
  }

  // A sprint that was only stopped goes on with its steps, and one that nobody touched is no more whole than it was.
  const edited = task.retried ? await filesEditedByHand(copy, task) : [];
  if (edited.length === 0) return undefined;
  const judge: PlanRun["judge"] = run?.judge ?? ((remarks) => job.judge({ testsChanged: [] }, remarks));
  const judged = await judge().catch(unlessAborted(signal));
  if (!judged || signal.aborted) return interrupted;
  if (judged.verdict === "FAIL") return undefined;

  if (run) recordSteps(run);
  else journal.append({ type: "task_planned", task: task.id, steps: [] });
  for (const { id, file, output } of unfinished()) {
    const isDone = output !== undefined || file === undefined || edited.includes(file);
    const end = isDone
      ? ({ status: "completed" } as const)
      : ({ status: "skipped", reason: `the sprint was finished by hand, and ${file} was left as it was` } as const);
    journal.append({ type: "step_ended", task: task.id, step: id, ...end });
  }
  const judgement = await judge(await remarkOnSteps(task, run));
  recordJudgement(journal, task.id, judgement);
  return { kind: "done", judgement };
}

/** The files that are neither as a step wrote them, nor as the formatter left them when they were last refused, or moved. */
async function filesEditedByHand({ root, folder, start, snapshot }: SprintCopy, task: TaskState): Promise<string[]> {
  const tree = await snapshot();
  const diff = (from: string): string[] => ["diff-tree", "-r", "-z", "--name-only", "--relative", from, tree];
  const written = new Map(task.writes.map(({ file, after }) => [file, after]));
  const changed = new Set([...entriesOf(await git(root, diff(start))), ...written.keys()]);
  const refused = task.judgement?.verdict === "FAIL" ? task.judgement.tree : task.moved?.tree;
  // Git may have pruned that tree since.
  const since = refused === undefined ? undefined : await tryGit(root, diff(refused));
  const candidates = since?.ok ? entriesOf(since.stdout.toString()).filter((file) => changed.has(file)) : [...changed];
  // A write that was announced may not have happened.
  const explained = (file: string, version: string): boolean =>
    written.get(file) === version ||
    (task.writes.at(-1)?.file === file && (task.writes.at(-1)?.before?.blob ?? "") === version);
  return candidates.filter((file) => !written.has(file) || !explained(file, versionOf(readBytes(folder, file))));
}
