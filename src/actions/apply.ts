import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { count, listSome } from "../formats/figures.js";
import { type CriterionResult, isDone } from "../formats/verdict.js";
import { findRun } from "../journal/find-run.js";
import { shellWord } from "../journal/next-command.js";
import type { RunState } from "../journal/run-state.js";
import { commitsOfRun, findCopies, isSquashed, type RunCommit } from "../sprints/find-applied.js";
import { findSpec } from "../sprints/find-spec.js";
import type { MergeJudging } from "../sprints/judge-merge.js";
import { landedSprints } from "../sprints/landed-sprints.js";
import { loadSprints } from "../sprints/load-sprints.js";
import { warnOfLeftOff, warnOfWaiting } from "../sprints/replay.js";
import { isAncestor, rebaseTree, treeOf } from "../workspace/commit-tree.js";
import { findProject } from "../workspace/find-project.js";
import { git, resolveCommit, tryGit } from "../workspace/git.js";
import { refuseMidOperation } from "../workspace/git-operation.js";
import { takeLock } from "../workspace/lock.js";
import { type Merge, mergeCommit } from "../workspace/merge-commit.js";
import { bookkeeping } from "../workspace/project-path.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface ApplyOptions extends ActionOptions, MergeJudging {
  /** A run's id, or its spec's. The default is the latest run of a spec. */
  run?: string;
}

export interface ApplyOutcome extends Outcome {
  runId: string;
  branch: string;
  /** How many commits the current branch gained from it, leaving out those whose change it already had. */
  commits: number;
  /** The merged code was not what a sprint had proven, so the gates ran on it. */
  judged: boolean;
}

/** Brings a spec's branch into the current one. If that conflicts, or the merged code fails, nothing changes. */
export async function apply(options: ApplyOptions = {}): Promise<ApplyOutcome> {
  const root = findProject(options);
  const run = findRun(root, options.run, ({ kind, phase }) => kind === "spec" && phase !== "undone");
  const lock = await takeLock(root, "apply");
  if ("heldBy" in lock) {
    throw new Refusal(error("busy", `process ${lock.heldBy} is already applying a run`, { fix: "wait for it to end" }));
  }
  try {
    await refuseMidOperation(root);
    return await applyRun(root, run, options);
  } finally {
    lock.release();
  }
}

async function applyRun(root: string, run: RunState, options: MergeJudging): Promise<ApplyOutcome> {
  const { runId, subject, branch = "" } = run;
  const unchanged = { runId, branch, commits: 0, judged: false };
  const [head, tip] = await Promise.all([resolveCommit(root, "HEAD"), resolveCommit(root, `refs/heads/${branch}`)]);
  if (head === undefined) {
    throw new Refusal(error("no_commit", "your branch has no commit yet", { fix: "switch to one that has" }));
  }
  const landings = await commitsOfRun(root, run, tip);
  const held = await findCopies(root, subject, landings, head);
  if (tip === undefined) {
    const isHeld = ({ commit, sprint }: RunCommit) => held.has(commit) || isSquashed(root, commit, sprint, head);
    if (landings.length > 0 && (await Promise.all(landings.map(isHeld))).every(Boolean))
      return { ...outcome(0, []), ...unchanged };
    throw new Refusal(
      error("nothing_landed", `there is no branch ${branch}`, { fix: `land a sprint first: specproof run ${subject}` }),
    );
  }

  const [unfinished] = warnOfWaiting(run);
  if (unfinished && (await isAncestor(root, tip, head)))
    return { ...outcome(1, [{ ...unfinished, severity: "error" }]), ...unchanged };
  const diagnostics = await warnOfLeftOff(root, subject, tip);
  // Once a part is applied, the old commits can no longer come back.
  if (unfinished) diagnostics.push({ ...unfinished, fix: `go on with: specproof run ${shellWord(subject)}` });
  else if (!isDone(run.verdict))
    diagnostics.push(warning("run_unfinished", "the run has not passed; only the sprints that landed were applied"));
  const criteria: CriterionResult[] = [];
  for (const { sprint, commit } of landings.filter(({ commit }) => !held.has(commit))) {
    if (!(await isAncestor(root, commit, head))) {
      criteria.push(...(run.tasks.get(sprint)?.judgement?.criteria ?? []));
      continue;
    }
    const fix = `revert the revert, or build it anew: specproof run ${subject}`;
    diagnostics.push(warning("sprint_reverted", `${sprint} was applied and then reverted, and stays so`, { fix }));
  }

  const lacking = await countLacking(root, head, tip, held);
  if (lacking === 0 && held.has(tip)) return { ...outcome(0, diagnostics), ...unchanged };

  const proven = await lastProven(root, landings);
  const remarks: Diagnostic[] = [];
  let judged = false;
  const objectTo = async (tree: string): Promise<string | undefined> => {
    if (proven && (await isSameCode(root, proven, tree))) return undefined;
    const { judgeMerge } = await import("../sprints/judge-merge.js");
    const { faults, diagnostics } = await judgeMerge(root, { head, tip, tree, proven, criteria }, options);
    judged = true;
    remarks.push(...diagnostics);
    return faults.length > 0 ? faults.join("\n") : undefined;
  };
  const outdated = await listOutdated(root, run, tip);
  const request = { head, commit: tip, message: `Merge ${branch}`, objectTo, signal: options.signal };
  const merge = await mergeCommit(root, request);
  if (merge.kind === "needless") return { ...outcome(0, diagnostics), ...unchanged };
  if (merge.kind !== "merged")
    return { ...outcome(1, [whyNot(run, merge, proven === tip), ...remarks]), ...unchanged, judged };

  if (outdated.length > 0) {
    const message = `the spec has changed since these were proven: ${listSome(outdated)}`;
    diagnostics.push(
      warning("spec_changed", message, { fix: `bring them up to date: specproof run ${shellWord(subject)}` }),
    );
  }
  if (!merge.asPlanned) {
    const message = "your git settings or hooks made another tree than the one that was proven";
    diagnostics.push(warning("merge_unproven", message, { fix: `judge it with: specproof verify --base ${head}` }));
  }
  return { ...outcome(0, [...diagnostics, ...remarks]), runId, branch, commits: Math.max(lacking, 1), judged };
}

/** The sprints on the branch that a run would build again. A spec that is gone or unreadable tells of none. */
async function listOutdated(root: string, { subject, file }: RunState, tip: string): Promise<string[]> {
  const landed = await landedSprints(root, subject, tip);
  try {
    const { sprints } = loadSprints(root, findSpec(root, file), { write: false });
    return sprints
      .filter(({ id, inputHash }) => (landed.get(id)?.inputHash ?? inputHash) !== inputHash)
      .map(({ title }) => `"${title}"`);
  } catch (thrown) {
    if (thrown instanceof Refusal) return [];
    throw thrown;
  }
}

async function lastProven(root: string, landings: RunCommit[]): Promise<string | undefined> {
  const { stdout } = await tryGit(root, ["merge-base", "--independent", ...landings.map(({ commit }) => commit)]);
  return /\w+/.exec(stdout.toString())?.[0];
}

/** In the whole repository, bookkeeping aside: committing the spec is no reason to judge its code again. */
async function isSameCode(root: string, one: string, other: string): Promise<boolean> {
  const paths = [":/", ...bookkeeping.map((folder) => `:(exclude)${folder}`)];
  return (await git(root, ["diff-tree", "-r", "--ignore-submodules=none", one, other, "--", ...paths])) === "";
}

/** The commits up to `tip` whose change HEAD lacks. A rebase, a cherry-pick or a squash may have brought some over. */
async function countLacking(root: string, head: string, tip: string, held: Map<string, string>): Promise<number> {
  const listed = await git(root, ["rev-list", "--parents", `${head}..${tip}`, "--"]);
  const commits = listed.split("\n").filter(Boolean);
  if (await isAncestor(root, head, tip)) return commits.length;
  const present = await treeOf(root, head);
  let lacking = 0;
  for (const [tree = "", base] of commits.map((line) => line.split(" "))) {
    if (!held.has(tree) && !(base && (await rebaseTree(root, { base, tree, onto: head })) === present)) lacking++;
  }
  return lacking;
}

function whyNot(run: RunState, { kind, reason }: Extract<Merge, { reason: string }>, isTipProven: boolean): Diagnostic {
  const carry = `have the work carried over to your branch, and then apply it: specproof run ${shellWord(run.subject)}`;
  const fixes = {
    conflict: carry,
    rejected: isTipProven ? carry : `mend or drop the commits that were added to ${run.branch}; or ${carry}`,
    in_the_way: "commit, stash or move them, and run this again",
    stopped: "run this again",
    failed: "mend that, and run this again",
    unfinished: "look at them with: git status",
  };
  const state = kind === "unfinished" ? "" : ", and nothing has changed";
  const [code, lead] = kind === "rejected" ? ["merge_fails", ". The merged code fails"] : ["cannot_apply", ""];
  return error(code, `${run.branch} was not applied${state}${lead}:\n${reason}`, { fix: fixes[kind] });
}

/** For a person or a model, of an outcome that is `ok`. */
export function describeApplied({ branch, commits, judged }: ApplyOutcome): string {
  if (commits === 0) return `${branch} is already applied.`;
  return `Applied ${count(commits, "commit")} from ${branch}${judged ? ", after judging the merged code" : ""}.`;
}
