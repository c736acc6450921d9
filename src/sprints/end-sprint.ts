import { planFileOf } from "../builders/plan/plan-builder.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Verdict } from "../formats/verdict.js";
import type { Journal } from "../journal/journal.js";
import { taskOf } from "../journal/run-state.js";
import { writeRunFolder } from "../journal/write-run-folder.js";
import { entriesOf, git } from "../workspace/git.js";
import { writeStatus } from "../workspace/write-status.js";
import { proofsFolder } from "./find-spec.js";
import type { SpecRun } from "./spec-run.js";
import { removeSprintCopy } from "./sprint-copy.js";
import { sprintCopyOf } from "./unlanded-work.js";

export function markSprint(
  root: string,
  { contractFile }: Sprint,
  status: "proposed" | "in-progress" | "completed" | "failed",
): void {
  if (contractFile !== undefined) writeStatus(root, contractFile, status);
}

/** Records how a sprint ended, and brings the files that project it into line. It is safe to repeat. */
export async function endSprint(
  { root, journal, hint }: SpecRun,
  sprint: Sprint,
  end: { verdict: Verdict; commit?: string; reason?: string; gaveUp?: boolean },
): Promise<void> {
  const { commit } = end;
  const task = taskOf(journal.run, sprint.id);
  const listed = async (filter: string): Promise<string[]> =>
    commit
      ? entriesOf(
          await git(root, [
            "diff-tree",
            "-r",
            "-z",
            "--no-commit-id",
            "--relative",
            "--name-only",
            `--diff-filter=${filter}`,
            commit,
            "--",
            `:(exclude)${proofsFolder}`,
          ]),
        )
      : [];
  const [modified, deleted] = await Promise.all([listed("d"), listed("D")]);
  if (commit) await removeSprintCopy(sprintCopyOf(root, journal.run.runId, task));
  markEnd(journal.root, sprint, commit !== undefined);
  journal.append({ type: "task_ended", task: task.id, ...end, modified, deleted, hint });
  writeRunFolder(journal.root, journal.run, [task]);
}

export function markEnd(root: string, sprint: Sprint, landed: boolean): void {
  markSprint(root, sprint, landed ? "completed" : "failed");
  writeStatus(root, planFileOf(sprint), landed ? "completed" : "failed");
}

export function blockSprint(journal: Journal, id: string, needs = taskOf(journal.run, id).dependsOn): void {
  const lacking = needs.map((need) => taskOf(journal.run, need)).filter(({ end }) => !end?.commit);
  const reason = `it needs ${lacking.map(({ title }) => `"${title}"`).join(", ")}, which did not land`;
  journal.append({ type: "task_ended", task: id, verdict: "BLOCKED", modified: [], deleted: [], reason });
}
