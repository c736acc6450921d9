import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { isDone } from "../formats/verdict.js";
import { isInUse } from "../journal/find-run.js";
import { readRuns, runFolder } from "../journal/read-journal.js";
import type { RunState } from "../journal/run-state.js";
import { keepHandEdits } from "../sprints/keep-hand-edits.js";
import { listKeptRefs } from "../sprints/replay.js";
import { sprintCopyOf } from "../sprints/unlanded-work.js";
import { projectCacheFolder } from "../workspace/cache-folder.js";
import { findProject } from "../workspace/find-project.js";
import { updateRef } from "../workspace/git.js";
import { removeFolder } from "../workspace/with-scratch-folder.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface CleanOptions extends ActionOptions {
  /** Only runs that have not changed for this many days. The default is 14, or 0 with `all`. */
  olderThan?: number;
  /** Also runs that could still be resumed, with their unlanded work, and the project's caches. */
  all?: boolean;
  dryRun?: boolean;
}

export interface CleanOutcome extends Outcome {
  /** The runs that were removed, or with `dryRun` would be. */
  removed: string[];
  kept: string[];
}

/** Removes old runs with their copies. Live runs, RStack's own runs, branches and project files are never touched. */
export async function clean(options: CleanOptions = {}): Promise<CleanOutcome> {
  const { all = false, olderThan = all ? 0 : 14, dryRun } = options;
  if (!(olderThan >= 0)) throw new Refusal(error("bad_usage", "--older-than must be a number of days"));
  const root = findProject(options);
  const { runs, diagnostics } = readRuns(root);
  const live = runs.filter((run) => isInUse(root, run));
  const isOver = ({ phase, verdict }: RunState): boolean => phase === "undone" || isDone(verdict);
  const isOld = ({ updatedAt }: RunState): boolean => Date.now() - Date.parse(updatedAt) >= olderThan * 86_400_000;
  const due = runs.filter((run) => !live.includes(run) && isOld(run) && (all || isOver(run)));
  const removed: string[] = [];
  for (const run of due) if (dryRun || (await keepEditsOf(root, run, diagnostics))) removed.push(run.runId);

  if (!dryRun) {
    for (const runId of removed) await removeFolder(path.join(root, runFolder(runId)));
    await dropReplacedCommits(root, runs, removed);
    const copies = projectCacheFolder(root, "sprints");
    const orphans = readdirSync(copies).filter((runId) => !existsSync(path.join(root, runFolder(runId))));
    for (const runId of orphans) await removeFolder(path.join(copies, runId));
    const cache = projectCacheFolder(root);
    const caches = all && live.length === 0 ? readdirSync(cache).filter((name) => name !== "sprints") : [];
    for (const name of caches) await removeFolder(path.join(cache, name));
  }
  const gone = new Set(removed);
  return {
    ...outcome(0, diagnostics),
    removed,
    kept: runs.map(({ runId }) => runId).filter((runId) => !gone.has(runId)),
  };
}

/** Only a spec's journals know of the commits that its replays replaced. Its shelf still has the last. */
async function dropReplacedCommits(root: string, runs: RunState[], removed: string[]): Promise<void> {
  const specIds = new Set(runs.flatMap(({ kind, subject }) => (kind === "spec" ? subject : [])));
  for (const { runId, subject } of runs) if (!removed.includes(runId)) specIds.delete(subject);
  for (const specId of specIds)
    for (const ref of await listKeptRefs(root, "replaced", specId)) await updateRef(root, ["-d", ref]);
}

/** False when git could not keep what a person may have changed in the run's copies. */
async function keepEditsOf(root: string, run: RunState, diagnostics: Diagnostic[]): Promise<boolean> {
  for (const { start, ...task } of run.tasks.values()) {
    const copy = sprintCopyOf(root, run.runId, { id: task.id, start });
    if (start === undefined || !existsSync(copy)) continue;
    try {
      const kept = await keepHandEdits(root, copy, { ...task, start });
      if (kept) diagnostics.push(warning("edits_kept", kept));
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      const message = `${run.runId} stays, since git could not keep what ${copy} holds: ${thrown.message}`;
      diagnostics.push(warning("run_kept", message, { fix: "take what you need from that folder, and remove it" }));
      return false;
    }
  }
  return true;
}
