import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { isDone } from "../formats/verdict.js";
import { findRun } from "../journal/find-run.js";
import type { RunState } from "../journal/run-state.js";
import { commitsOfRun, findCopies } from "../sprints/find-applied.js";
import { isAncestor, rebaseTree, treeOf } from "../workspace/commit-tree.js";
import { findProject } from "../workspace/find-project.js";
import { git, resolveCommit } from "../workspace/git.js";
import { refuseMidOperation } from "../workspace/git-operation.js";
import { takeLock } from "../workspace/lock.js";
import { type Merge, mergeCommit } from "../workspace/merge-commit.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface ApplyOptions extends ActionOptions {
  /** A run's id, or its spec's. The default is the latest run of a spec. */
  run?: string;
  /** Stops it, unless files have begun to change. */
  signal?: AbortSignal;
}

export interface ApplyOutcome extends Outcome {
  runId: string;
  branch: string;
  /** How many commits the current branch gained from it, leaving out those whose change it already had. */
  commits: number;
}

/** Brings a spec's branch into the current one. If git cannot do that cleanly, nothing changes. */
export async function apply(options: ApplyOptions = {}): Promise<ApplyOutcome> {
  const root = findProject(options);
  const run = findRun(root, options.run, ({ kind, phase }) => kind === "spec" && phase !== "undone");
  const lock = await takeLock(root, "apply");
  if ("heldBy" in lock) {
    throw new Refusal(error("busy", `process ${lock.heldBy} is already applying a run`, { fix: "wait for it to end" }));
  }
  try {
    await refuseMidOperation(root);
    return await applyRun(root, run, options.signal);
  } finally {
    lock.release();
  }
}

async function applyRun(root: string, run: RunState, signal: AbortSignal | undefined): Promise<ApplyOutcome> {
  const { runId, subject, branch = "" } = run;
  const [head, tip] = await Promise.all([resolveCommit(root, "HEAD"), resolveCommit(root, `refs/heads/${branch}`)]);
  if (head === undefined) {
    throw new Refusal(error("no_commit", "your branch has no commit yet", { fix: "switch to one that has" }));
  }
  const landings = await commitsOfRun(root, run, tip);
  const held = await findCopies(root, subject, landings, head);
  if (tip === undefined) {
    if (landings.length > 0 && held.size === landings.length) return { ...outcome(0, []), runId, branch, commits: 0 };
    throw new Refusal(
      error("nothing_landed", `there is no branch ${branch}`, { fix: `land a sprint first: specproof run ${subject}` }),
    );
  }

  const diagnostics: Diagnostic[] = [];
  if (!isDone(run.verdict))
    diagnostics.push(warning("run_unfinished", "the run has not passed; only the sprints that landed were applied"));
  for (const { sprint, commit } of landings) {
    if (held.has(commit) || !(await isAncestor(root, commit, head))) continue;
    const fix = `revert the revert, or build it anew: specproof run ${subject}`;
    diagnostics.push(warning("sprint_reverted", `${sprint} was applied and then reverted, and stays so`, { fix }));
  }

  const lacking = await countLacking(root, head, tip, held);
  const merge: Merge =
    lacking === 0 && held.has(tip)
      ? { kind: "needless" }
      : await mergeCommit(root, { head, commit: tip, message: `Merge ${branch}`, signal });
  if (merge.kind === "needless") return { ...outcome(0, diagnostics), runId, branch, commits: 0 };
  if (merge.kind !== "merged") return { ...outcome(1, [whyNot(branch, merge)]), runId, branch, commits: 0 };

  const judge = { fix: "judge it with: specproof verify --base ORIG_HEAD" };
  if (!landings.some(({ commit }) => commit === tip))
    diagnostics.push(warning("tip_unproven", `${branch} ends in commits that this run did not prove`, judge));
  if (!merge.fastForward)
    diagnostics.push(warning("merge_unproven", "your branch had moved on, so the merged code is not proven", judge));
  return { ...outcome(0, diagnostics), runId, branch, commits: Math.max(lacking, 1) };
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

function whyNot(branch: string, { kind, reason }: Extract<Merge, { reason: string }>): Diagnostic {
  const fixes = {
    conflict: `settle that by hand, with: git merge ${branch}`,
    in_the_way: "commit, stash or move them, and run this again",
    failed: `mend that and run this again, or merge by hand: git merge ${branch}`,
    unfinished: "look at them with: git status",
  };
  const state = kind === "unfinished" ? "" : ", and nothing has changed";
  return error("cannot_apply", `${branch} was not applied${state}:\n${reason}`, { fix: fixes[kind] });
}
