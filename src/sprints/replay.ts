import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { listSome } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Verdict } from "../formats/verdict.js";
import { shellWord } from "../journal/next-command.js";
import type { RunState } from "../journal/run-state.js";
import type { Stop } from "../models/model.js";
import { commitTree, treeOf } from "../workspace/commit-tree.js";
import { answerOf, git, updateRef } from "../workspace/git.js";
import { carryWork } from "./carry-work.js";
import { isSquashed } from "./find-applied.js";
import { branchOf } from "./landed-sprints.js";
import type { Replay } from "./plan-replay.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";

/** Takes the commits that are to be replayed off the branch. The journal and a ref hold them before it moves. */
export async function cutBranch(
  { root, journal, gates }: SpecRun,
  branch: SpecBranch,
  { onto, waiting, squashed }: Replay,
  { from, verdict, sprints }: { from: string; verdict: Verdict | undefined; sprints: Sprint[] },
): Promise<void> {
  await updateRef(root, [refFor("replaced", journal.run.subject, from), from]);
  journal.announce({ type: "branch_cut", from, onto, waiting, squashed, verdict });
  const shelf = await branch.shelve();

  const news: Record<"replaced" | "carried", string[]> = { replaced: [], carried: [] };
  for (const { commit, task, inputHash } of waiting) {
    const isReplaced = sprints.some((sprint) => sprint.id === task && sprint.inputHash !== inputHash);
    news[isReplaced ? "replaced" : "carried"].push(await nameOf(root, commit));
  }
  const place = news.replaced.length > 0 ? "" : ` to ${await nameOf(root, onto)}`;
  const lines = [
    news.replaced.length > 0 && `Replacing ${listSome(news.replaced)}, since what is asked has changed.`,
    news.carried.length > 0 && `Carrying ${listSome(news.carried)} over${place}, to be proven again.`,
    shelf &&
      waiting.length > 0 &&
      `The old commits are kept as ${shelf}, and come back with: specproof undo ${shellWord(journal.run.subject)}`,
  ];
  for (const line of lines) if (line) gates.onNotice?.(line);
}

/**
 * `replaced` has each tip that a replay took off, since the shelf holds only the latest and `undo` may need any.
 * `edits` has a person's commits that could not be put back.
 */
type Kept = "replaced" | "edits";

const refFor = (kind: Kept, specId: string, commit: string): string =>
  `refs/specproof/${kind}/${specId}-${commit.slice(0, 8)}`;

export async function listKeptRefs(root: string, kind: Kept, specId: string): Promise<string[]> {
  const pattern = refFor(kind, specId, "") + "[0-9a-f]".repeat(8);
  return (await answerOf(root, ["for-each-ref", "--format=%(refname)", pattern])).split("\n").filter(Boolean);
}

async function nameOf(root: string, commit: string): Promise<string> {
  return plainLine(
    await git(root, ["log", "-1", "--no-show-signature", '--format=%h "%<(60,trunc)%s"', commit, "--"]),
  ).replace(/ +"$/, '"');
}

/** The order of a replay: as the commits were, with any open sprint that one of them needs before it. */
export function orderReplay({ waiting = [] }: RunState, open: Sprint[]): (Sprint | string)[] {
  const queue = new Set<Sprint | string>();
  function add(id: string): boolean {
    const sprint = open.find((one) => one.id === id);
    if (!sprint || queue.has(sprint)) return sprint !== undefined;
    sprint.dependsOn.forEach(add);
    queue.add(sprint);
    return true;
  }
  for (const { commit, task } of waiting) if (task === undefined || !add(task)) queue.add(commit);
  return [...queue];
}

/** Puts back, as it is, a commit that is no sprint's latest: mostly a person's. No builder settles a conflict in that. */
export async function carryCommit(
  { root, journal }: SpecRun,
  branch: SpecBranch,
  commit: string,
): Promise<Stop | undefined> {
  const onto = branch.tip;
  const [base, tree] = await Promise.all([git(root, ["rev-parse", `${commit}^`]), treeOf(root, commit)]);
  const move = await carryWork(root, { base, tree, onto });
  const conflicts = [...(move?.conflicts ?? []), ...(move?.lockfiles ?? [])];
  const isClean = move !== undefined && conflicts.length === 0;
  // The branch has its change already, as after a kill just below.
  const isThere = move?.tree === (await treeOf(root, onto)) && tree !== (await treeOf(root, base));
  if (isClean && !isThere) {
    const shown = await git(root, ["log", "-1", "--no-show-signature", "--format=%an%n%ae%n%aI%n%B", commit, "--"]);
    const [name = "", email = "", date = "", ...message] = shown.split("\n");
    await branch.moveTo(await commitTree(root, move.tree, onto, message.join("\n"), { author: { name, email, date } }));
  }
  const kept = refFor("edits", journal.run.subject, commit);
  if (!isClean) await updateRef(root, [kept, commit]);
  journal.append({ type: "commit_carried", commit, tip: branch.tip });
  if (isClean) return undefined;
  const files = listSome(conflicts.map((file) => plainLine(file)));
  return {
    kind: "stop",
    code: "commit_conflicts",
    reason: `${await nameOf(root, commit)} was added to ${branch.name}, and now conflicts in ${files}. It is left off, and kept as ${kept}`,
    fix: howToKeep(branch.name, kept),
  };
}

const howToKeep = (branch: string, ref: string): string =>
  `to keep it, settle that by hand: git switch ${branch} && git cherry-pick ${ref}, and switch back`;

/** A person's commit that a conflict left off is named until `tip` has it again, or they drop it. */
export async function warnOfLeftOff(root: string, specId: string, tip: string): Promise<Diagnostic[]> {
  // A cherry-pick keeps these, however its conflict was settled.
  const authorships = (...range: string[]) =>
    git(root, ["log", "--no-show-signature", "--format=%at %ae %s", ...range, "--"]);
  const warnings: Diagnostic[] = [];
  for (const ref of await listKeptRefs(root, "edits", specId)) {
    const [own, since] = await Promise.all([authorships("-1", ref), authorships(`${ref}^..${tip}`)]);
    if (since.split("\n").includes(own) || (await isSquashed(root, ref, "", tip))) continue;
    const branch = branchOf(specId);
    const fix = `${howToKeep(branch, ref)}; to drop it: git update-ref -d ${ref}`;
    warnings.push(warning("commit_left_off", `${branch} lacks ${await nameOf(root, ref)}, which conflicted`, { fix }));
  }
  return warnings;
}

export function warnOfWaiting({ waiting = [], subject, branch }: RunState): Diagnostic[] {
  const spec = shellWord(subject);
  const fix = `go on with specproof run ${spec}, or bring them back with specproof undo ${spec}`;
  const message = `${branch} still lacks ${waiting.length} of the commits that it had`;
  return waiting.length > 0 ? [warning("replay_unfinished", message, { fix })] : [];
}
