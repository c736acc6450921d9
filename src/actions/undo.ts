import { findRun, withRunLock } from "../journal/find-run.js";
import { runAfter } from "../journal/fold.js";
import { Journal } from "../journal/journal.js";
import { writeRunFolder } from "../journal/write-run-folder.js";
import { revertWrites } from "../runs/revert-writes.js";
import { undoSpecRun } from "../sprints/undo-spec-run.js";
import { isReplaying, takeBackUnmet } from "../sprints/unmet-feedback.js";
import { findProject } from "../workspace/find-project.js";
import { resolveCommit } from "../workspace/git.js";
import { writeStatus } from "../workspace/write-status.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface UndoOptions extends ActionOptions {
  /** A run's id, or its plan's or spec's. The default is the latest run that is not undone. */
  run?: string;
}

export interface UndoOutcome extends Outcome {
  runId: string;
  /** The files of a plan that are as they were before it. */
  restored: string[];
  /** The ref that keeps the commits of a spec's removed branch. */
  keptAs?: string;
  /** Where the branch is again, when only a replacement of its commits was undone. */
  broughtBack?: string;
  /** How many pieces of feedback were taken out of the spec, with their rewordings. */
  feedbackUndone?: number;
}

/** Takes a run back: a plan's files, or a spec's branch. What someone else has changed since is kept and named. */
export async function undo(options: UndoOptions = {}): Promise<UndoOutcome> {
  const root = findProject(options);
  const found = findRun(root, options.run, ({ phase }) => phase !== "undone");
  const { runId } = found;
  async function takeBack(): Promise<UndoOutcome> {
    const journal = new Journal(root, findRun(root, runId));
    try {
      // Feedback that no run has begun on is all there is to undo.
      const isIdle =
        found.kind === "spec" && !isReplaying(journal.run, await resolveCommit(root, `refs/heads/${found.branch}`));
      const unbegun = isIdle ? await takeBackUnmet(root, journal.run) : undefined;
      if (unbegun?.count) return { ...outcome(0, unbegun.notes), runId, restored: [], feedbackUndone: unbegun.count };

      const { undone, diagnostics, ...taken } =
        found.kind === "spec" ? { restored: [], ...(await undoSpecRun(root, journal.run)) } : undoPlanRun(journal);
      if ("broughtBack" in taken) {
        journal.append({ type: "cut_undone" });
        writeRunFolder(root, journal.run);
        const { count, notes } = await takeBackUnmet(root, journal.run);
        return { ...outcome(0, [...diagnostics, ...notes]), runId, ...taken, feedbackUndone: count || undefined };
      }
      if (undone) {
        writeRunFolder(root, runAfter(journal.run, { type: "run_undone" }), []);
        journal.append({ type: "run_undone" });
      }
      return { ...outcome(undone ? 0 : 1, diagnostics), runId, ...taken };
    } finally {
      journal.close();
    }
  }
  return withRunLock(root, found, takeBack, { startsRun: false });
}

function undoPlanRun(journal: Journal): ReturnType<typeof revertWrites> & { undone: true } {
  const { subject, file, tasks } = journal.run;
  const reverted = tasks.has(subject) ? revertWrites(journal, subject) : { restored: [], diagnostics: [] };
  writeStatus(journal.root, file, "pending");
  return { ...reverted, undone: true };
}
