import { existsSync } from "node:fs";
import path from "node:path";
import { planFileOf } from "../builders/plan/plan-builder.js";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { listSome } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import { isDone } from "../formats/verdict.js";
import type { Cut, RunState } from "../journal/run-state.js";
import { isAncestor } from "../workspace/commit-tree.js";
import { git, resolveCommit } from "../workspace/git.js";
import { refuseMidOperation } from "../workspace/git-operation.js";
import { withFileLock } from "../workspace/lock.js";
import { writeStatus } from "../workspace/write-status.js";
import { setSpecStatus } from "./end-spec.js";
import { markEnd, markSprint } from "./end-sprint.js";
import { commitsOfRun, findCarriedFiles, findCopies, type RunCommit } from "./find-applied.js";
import { findSpec } from "./find-spec.js";
import { refuseIfOnFleet } from "./fleet-refs.js";
import { loadSprints } from "./load-sprints.js";
import { SpecBranch } from "./spec-branch.js";
import { setAsideCopy } from "./sprint-copy.js";
import { updateSpec } from "./update-spec.js";

interface SpecUndone {
  undone: boolean;
  keptAs?: string;
  /** The tip that the branch has again, when a replay is all that was undone. */
  broughtBack?: string;
  diagnostics: Diagnostic[];
}

/**
 * Takes back the run's last replay, or with none removes its branch, unless that would take anyone else's work with it.
 * The user's own branch is never changed.
 */
export async function undoSpecRun(root: string, run: RunState): Promise<SpecUndone> {
  await refuseIfOnFleet(root, run.subject);
  await refuseMidOperation(root);
  const tip = await resolveCommit(root, `refs/heads/${run.branch}`);
  const cut = await lastCut(root, run);
  const all = await commitsOfRun(root, run, tip);
  const commits: RunCommit[] = [];
  for (const one of all) {
    const isOlder = cut && (run.squashed?.includes(one.commit) || (await isAncestor(root, one.commit, cut.from)));
    if (!isOlder) commits.push(one);
  }
  const branch = await SpecBranch.open(root, run.subject, { fromHead: true });
  if (cut || commits.length > 0) await branch.refuseIfCheckedOut();
  const applied = await whereApplied(root, run.subject, commits);
  if (applied) return { undone: false, diagnostics: [applied] };
  const known = [...all.map(({ commit }) => commit), ...(cut ? [cut.from, ...cut.tips] : [])];
  if (tip !== undefined && known.length > 0 && !known.includes(tip)) {
    const fix = `to drop them too: git branch -D ${run.branch}${cut ? ", and run this again" : ""}`;
    return {
      undone: false,
      diagnostics: [warning("branch_kept", `${run.branch} has later commits than this run's`, { fix })],
    };
  }

  const diagnostics = await warnOfOtherBranches(root, run, commits);
  if (cut) return { undone: true, keptAs: await bringBack(root, run, branch, cut), broughtBack: cut.from, diagnostics };
  const keptAs = commits.length > 0 ? await branch.remove() : undefined;
  if (existsSync(path.resolve(root, run.file))) withFileLock(root, () => resetStatuses(root, run.file));
  return { undone: true, keptAs, diagnostics };
}

/** Once a commit of the replay has been merged, the branch that it replaced is history. */
async function lastCut(root: string, { cuts, subject }: RunState): Promise<Cut | undefined> {
  const cut = cuts?.at(-1);
  if (!cut) return undefined;
  const search = ["--fixed-strings", `--grep=Specproof-Spec: ${subject}`];
  const merged = await git(root, [
    "rev-list",
    "-1",
    ...search,
    "HEAD",
    "--not",
    cut.from,
    ...cut.tips.slice(0, 1),
    "--",
  ]);
  return merged === "" ? cut : undefined;
}

/** Gives the ref that keeps what the replay had landed, if it landed anything. */
async function bringBack(root: string, run: RunState, branch: SpecBranch, cut: Cut): Promise<string | undefined> {
  const hadLanded = (id: string): boolean => cut.tasks.get(id)?.end?.commit !== undefined;
  for (const task of run.tasks.values()) if (hadLanded(task.id)) await setAsideCopy(root, run.runId, task);
  const keptAs = await branch.goBack(cut.from);
  if (!existsSync(path.resolve(root, run.file))) return keptAs;
  withFileLock(root, () => {
    for (const sprint of loadSprints(root, findSpec(root, run.file), { write: false }).sprints)
      if (hadLanded(sprint.id)) markEnd(root, sprint, true);
    if (isDone(cut.verdict)) setSpecStatus(root, run.file, "completed");
  });
  return keptAs;
}

/** Says so if the user's branch has any of the work, however it got there. */
async function whereApplied(root: string, specId: string, commits: RunCommit[]): Promise<Diagnostic | undefined> {
  const copies = [...(await findCopies(root, specId, commits, "HEAD")).values()];
  if (copies.length > 0) {
    const newestFirst = await git(root, ["rev-list", "--no-walk", "--abbrev-commit", ...copies.reverse(), "--"]);
    const fix = `take them back with: git revert ${newestFirst.replaceAll("\n", " ")}`;
    return warning("already_applied", "the run's commits are on your branch", { fix });
  }
  const files: string[] = [];
  for (const { commit } of commits) files.push(...(await findCarriedFiles(root, commit)));
  if (files.length === 0) return undefined;
  const shown = listSome([...new Set(files)].map((file) => plainLine(file)));
  const fix = "revert the commit that brought it, which git log shows for those files; then run this again";
  return warning("already_applied", `the run's work is on your branch, as after a squash: ${shown}`, { fix });
}

async function warnOfOtherBranches(root: string, run: RunState, commits: RunCommit[]): Promise<Diagnostic[]> {
  if (commits.length === 0) return [];
  const search = ["--fixed-strings", `--grep=Specproof-Spec: ${run.subject}`, "--no-show-signature", "--format=%S"];
  const sources = await git(root, ["log", ...search, `--exclude=${run.branch}`, "--branches", "--"]);
  const warnings: Diagnostic[] = [];
  for (const name of new Set(sources.split("\n").filter(Boolean))) {
    if ((await findCopies(root, run.subject, commits, `refs/heads/${name}`)).size === 0) continue;
    warnings.push(warning("applied_elsewhere", `${name} keeps the run's commits`, { fix: "git revert them there" }));
  }
  return warnings;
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
