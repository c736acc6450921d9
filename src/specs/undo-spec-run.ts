import { existsSync } from "node:fs";
import path from "node:path";
import { planFileOf } from "../builders/plan/plan-builder.js";
import { writeStatus } from "../engine/write-status.js";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import type { RunState } from "../journal/run-state.js";
import { isAncestor } from "../workspace/commit-tree.js";
import { resolveCommit } from "../workspace/git.js";
import { withFileLock } from "../workspace/lock.js";
import { markSprint } from "./end-sprint.js";
import { findSpec } from "./find-spec.js";
import { refuseIfOnFleet } from "./fleet/mark-order.js";
import { landedSprints } from "./landed-sprints.js";
import { loadSprints } from "./load-sprints.js";
import { SpecBranch } from "./spec-branch.js";
import { updateSpec } from "./update-spec.js";

/** Removes the run's branch, unless that would take anyone else's work with it. The user's own branch is never changed. */
export async function undoSpecRun(
  root: string,
  run: RunState,
): Promise<{ undone: boolean; keptAs?: string; diagnostics: Diagnostic[] }> {
  await refuseIfOnFleet(root, run.subject);
  const tip = await resolveCommit(root, `refs/heads/${run.branch}`);
  const commits = await commitsOf(root, run, tip);
  const applied: string[] = [];
  for (const commit of commits) if (await isAncestor(root, commit, "HEAD")) applied.unshift(commit.slice(0, 10));
  if (applied.length > 0) {
    const fix = `take them back with: git revert ${applied.join(" ")}`;
    return {
      undone: false,
      diagnostics: [warning("already_applied", "the run's commits are on your branch", { fix })],
    };
  }
  if (tip !== undefined && commits.length > 0 && !commits.includes(tip)) {
    const fix = `to drop them too: git branch -D ${run.branch}`;
    return {
      undone: false,
      diagnostics: [warning("branch_kept", `${run.branch} has later commits than this run's`, { fix })],
    };
  }

  const branch = await SpecBranch.open(root, run.subject, { fromHead: true });
  const keptAs = commits.length > 0 ? await branch.remove() : undefined;
  if (existsSync(path.resolve(root, run.file))) withFileLock(root, () => resetStatuses(root, run.file));
  return { undone: true, keptAs, diagnostics: [] };
}

/** With any landing that a crash kept out of the journal. */
async function commitsOf(root: string, run: RunState, tip: string | undefined): Promise<string[]> {
  const landed = tip === undefined ? undefined : await landedSprints(root, run.subject, tip);
  return [...run.tasks.values()].flatMap(({ id, end, inputHash }) => {
    const landing = landed?.get(id);
    return end?.commit ?? (landing && landing.inputHash === inputHash ? landing.commit : []);
  });
}

function resetStatuses(root: string, file: string): void {
  const specFile = findSpec(root, file);
  if (!["in-progress", "completed"].includes(specFile.spec.status)) return;
  for (const sprint of loadSprints(root, specFile, { write: false }).sprints) {
    markSprint(root, sprint, "proposed");
    writeStatus(root, planFileOf(sprint), "pending");
  }
  updateSpec(root, file, [{ path: ["status"], value: "ready" }]);
}
