import { existsSync } from "node:fs";
import path from "node:path";
import type { Diagnostic } from "../formats/diagnostic.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { type RunState, waitingOf } from "../journal/run-state.js";
import { readPrompt } from "../models/read-prompt.js";
import type { Examination } from "../proof/judgement.js";
import { rebaseTree } from "../workspace/commit-tree.js";
import { listChanges } from "../workspace/list-changes.js";
import { findSpec } from "./find-spec.js";
import { everLanded } from "./plan-replay.js";
import { finishRevision, takeBackRevision } from "./revisions.js";
import { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";

/** Feedback is unmet while its sprint's latest commit is the very one that was reviewed, or it still has none. */
export function hasUnmetFeedback({ spec, landed, journal }: SpecRun, { id }: Sprint): boolean {
  const latest = waitingOf(journal.run, id) ?? landed.get(id);
  // With nothing landed, the run has started over, and revises nothing.
  if (!latest && landed.size === 0) return false;
  return (spec.metadata?.reviewFeedback ?? []).some(({ sprints }) => sprints[id] === (latest?.inputHash ?? ""));
}

/** Whether the run's last replay has yet to put all back, or to land anything on `tip`. */
export function isReplaying({ waiting = [], cuts }: RunState, tip: string | undefined): boolean {
  const cut = cuts?.at(-1);
  return cut !== undefined && (waiting.length > 0 || cut.from === tip);
}

/** The work that was reviewed still passes its tests, so only this keeps it from landing again as it was. */
export async function findUnheeded(
  run: SpecRun,
  sprint: Sprint,
  { start, tree }: { start: string; tree: string },
): Promise<Examination | undefined> {
  const commit = waitingOf(run.journal.run, sprint.id)?.commit;
  if (!(commit || run.landed.has(sprint.id)) || !hasUnmetFeedback(run, sprint)) return undefined;
  const reviewed = commit ? await rebaseTree(run.root, { base: `${commit}^`, tree: commit, onto: start }) : start;
  if (reviewed === undefined || (await listChanges(run.root, reviewed, tree)).length > 0) return undefined;
  return {
    checks: [{ name: "work_done", status: "FAIL", evidence: "the feedback led to no change" }],
    criteria: [],
    gates: [],
    failures: [{ kind: "code", files: [], output: readPrompt("revise/unheeded") }],
  };
}

/** Takes back, with its rewordings, the latest feedback that no commit answers. Gives how much, and what had to stay. */
export async function takeBackUnmet(root: string, run: RunState): Promise<{ count: number; notes: Diagnostic[] }> {
  const notes = finishRevision(root);
  if (!existsSync(path.resolve(root, run.file))) return { count: 0, notes };
  const given = () => findSpec(root, run.file).spec.metadata?.reviewFeedback ?? [];
  const all = given();
  const { tip } = await SpecBranch.open(root, run.subject, { fromHead: false });
  const landed = await everLanded(root, run.subject, tip, run);
  for (const [at, { sprints }] of [...all.entries()].reverse()) {
    const isUnmet = Object.entries(sprints).every(([id, hash]) => (landed.get(id)?.inputHash ?? "") === hash);
    if (!isUnmet || given().length !== at + 1) break;
    notes.push(...(takeBackRevision(root, run.file) ?? []));
  }
  return { count: all.length - given().length, notes };
}
