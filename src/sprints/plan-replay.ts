import { type Diagnostic, warning } from "../formats/diagnostic.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Claim, Waiting } from "../journal/events.js";
import type { RunState } from "../journal/run-state.js";
import { isAncestor } from "../workspace/commit-tree.js";
import { answerOf, git, resolveCommit } from "../workspace/git.js";
import { isSquashed } from "./find-applied.js";
import { branchOf, type Landing, landedSprints } from "./landed-sprints.js";

/** Where a run takes up a spec's branch. */
export interface Replay {
  /** The last commit that stays on it, or HEAD. */
  onto: string;
  /** The user's commit under the unapplied ones that stay. */
  usersBase: string;
  /** What has landed there. */
  landed: Map<string, Landing>;
  /** The commits to put back after it, in order. */
  waiting: Waiting[];
  /** Sprints' commits that the user's history holds with no trailer to say so. */
  squashed: string[];
  notes: Diagnostic[];
}

interface Survey {
  specId: string;
  tip: string;
  sprints: readonly Sprint[];
  previous: RunState | undefined;
  /** Leaves the branch on its old base, wherever HEAD is. */
  staysOnBase?: boolean;
}

interface Commit {
  commit: string;
  parent: string;
  /** What a merge brought in. */
  merged?: string;
  sprint?: string;
  inputHash: string;
}

/** Keeps as much of the branch as is still right for HEAD and for the spec, and lists the rest. It changes nothing. */
export async function planReplay(root: string, survey: Survey): Promise<Replay> {
  const { specId, tip, sprints, previous } = survey;
  const asItIs = await takeUp(root, survey, tip);
  const head = await git(root, ["rev-parse", "HEAD"]);
  if (head === tip) return asItIs;

  const isCurrent = await isAncestor(root, head, tip);
  const { own, base, wasOnUsersBranch } = await listOwnCommits(root, specId, tip);
  const hasHeadMoved = !isCurrent || !(await isAncestor(root, base, head));
  const followsHead = hasHeadMoved && !survey.staysOnBase && (await succeeds(root, head, base, wasOnUsersBranch));
  const { unapplied, squashed } = await sortOutApplied(root, specId, own, { head, isCurrent });

  const hashes = new Map(sprints.map(({ id, inputHash }) => [id, inputHash]));
  const isLatest = ({ commit, sprint = "" }: Commit) =>
    hashes.has(sprint) && asItIs.landed.get(sprint)?.commit === commit;
  const isFinished = openSprints(sprints, asItIs.landed).length === 0 && asItIs.waiting.length === 0;
  if (isFinished && !unapplied.some(isLatest)) return asItIs;

  async function takeOff(commits: Commit[]): Promise<Waiting[]> {
    const waiting: Waiting[] = [];
    for (const one of commits) {
      const { commit, sprint: task, inputHash } = one;
      waiting.push(isLatest(one) ? { commit, task, inputHash, claim: await claimOf(root, one, previous) } : { commit });
    }
    return waiting;
  }

  const changed = unapplied.find((one) => isLatest(one) && hashes.get(one.sprint ?? "") !== one.inputHash);
  // A merge of HEAD further up the branch would go with the commits that are taken off.
  const losesHead = changed && !hasHeadMoved && !(await isAncestor(root, head, changed.parent));
  if (followsHead || losesHead) return takeUp(root, survey, head, await takeOff(unapplied), squashed);

  const replay = changed
    ? await takeUp(root, survey, changed.parent, await takeOff(unapplied.slice(unapplied.indexOf(changed))))
    : asItIs;
  const notes = hasHeadMoved ? [behind(branchOf(specId), base, survey.staysOnBase)] : [];
  return { ...replay, usersBase: base, notes };
}

/** Leaves out the branch's commits that HEAD has by another way: a cherry-pick, a squash, or as what they merged. */
async function sortOutApplied(
  root: string,
  specId: string,
  own: Commit[],
  { head, isCurrent }: { head: string; isCurrent: boolean },
): Promise<{ unapplied: Commit[]; squashed: string[] }> {
  const onHead = await landedSprints(root, specId, head);
  const unapplied: Commit[] = [];
  const squashed: string[] = [];
  for (const [at, one] of own.entries()) {
    const { commit, sprint = "", inputHash, merged } = one;
    const picked = onHead.get(sprint)?.inputHash;
    if (own.slice(at).some((later) => later.sprint === sprint && later.inputHash === picked)) continue;
    if (merged && (await isAncestor(root, merged, head))) continue;
    if (isCurrent || !(await isSquashed(root, commit, sprint, head))) unapplied.push(one);
    else if (inputHash) squashed.push(commit);
  }
  return { unapplied, squashed };
}

/** The sprints that have a commit, on the branch or off it. */
export async function everLanded(root: string, specId: string, tip: string, run: RunState | undefined) {
  const onTip = await landedSprints(root, specId, tip);
  const squashed = [...(run?.squashed ?? []), ...(await squashedSince(root, run, tip, onTip))];
  // A commit that has waited through two replays has older versions of those before it in its history.
  const waiting = (run?.waiting ?? []).map(({ commit }) => commit).reverse();
  const earlier: [string, Landing][] = [];
  for (const commit of [...squashed, ...waiting])
    if (await resolveCommit(root, commit)) earlier.push(...(await landedSprints(root, specId, commit)));
  return new Map([...earlier, ...onTip]);
}

/** The run's commits that `tip` holds only as a squash. Once their branch is deleted, only the journal names them. */
async function squashedSince(root: string, run: RunState | undefined, tip: string, onTip: Map<string, Landing>) {
  const squashed: string[] = [];
  for (const { id, end } of run?.tasks.values() ?? [])
    if (end?.commit && !onTip.has(id) && (await isSquashed(root, end.commit, id, tip))) squashed.push(end.commit);
  return squashed;
}

export const openSprints = (sprints: readonly Sprint[], landed: ReadonlyMap<string, Landing>): Sprint[] =>
  sprints.filter(({ id, inputHash }) => landed.get(id)?.inputHash !== inputHash);

/** Adds what the journal has of earlier replays. Git may have pruned a commit that it names, or the user reverted one. */
async function takeUp(
  root: string,
  survey: Survey,
  onto: string,
  off: Waiting[] = [],
  found: string[] = [],
): Promise<Replay> {
  const { specId, sprints, previous } = survey;
  const waiting = [...off];
  for (const one of previous?.waiting ?? []) {
    const isListed = off.some(({ commit, task }) => commit === one.commit || (task && task === one.task));
    if (!isListed && (await resolveCommit(root, one.commit))) waiting.push(one);
  }
  const landed = await landedSprints(root, specId, onto);
  const isWaiting = (commit: string): boolean => waiting.some((one) => one.commit === commit);
  const journalled = (await squashedSince(root, previous, onto, landed)).filter((commit) => !isWaiting(commit));
  const squashed = [...new Set([...(previous?.squashed ?? []), ...journalled, ...found])];
  for (const commit of squashed) {
    if (!(await resolveCommit(root, commit))) continue;
    const [id, landing] =
      [...(await landedSprints(root, specId, commit))].find(([, one]) => one.commit === commit) ?? [];
    const isDue = openSprints(sprints, landed).some((sprint) => sprint.id === id);
    if (id && landing && isDue && (await isSquashed(root, commit, id, onto))) landed.set(id, landing);
  }
  return { onto, usersBase: onto, landed, waiting, squashed, notes: [] };
}

/** The commits of the branch that HEAD lacks, less those of the user's that it began on, the last of which is `base`. */
async function listOwnCommits(root: string, specId: string, tip: string) {
  const trailers = ["Spec", "Sprint", "Inputs"].map(
    (key) => `%(trailers:key=Specproof-${key},valueonly,separator=%x20)`,
  );
  const format = `--format=${["%H", "%P", ...trailers].join("%x1f")}`;
  const log = await git(root, [
    "log",
    "--first-parent",
    "--reverse",
    "--no-show-signature",
    format,
    `HEAD..${tip}`,
    "--",
  ]);
  const line = log.split("\n").flatMap((record): Commit[] => {
    const [commit, parents = "", spec, sprint, inputHash = ""] = record.split("\x1f");
    const [parent, merged] = parents.split(" ");
    return commit && parent
      ? [{ commit, parent, merged, inputHash: "", ...(spec === specId && { sprint, inputHash }) }]
      : [];
  });

  // The reflog of the user's branch remembers a commit that they have since amended or rebased.
  const current = await answerOf(root, ["symbolic-ref", "--quiet", "HEAD"]);
  const fork = current && (await answerOf(root, ["merge-base", "--fork-point", current, tip]));
  const ours = branchOf("*");
  const users = [
    "HEAD",
    `--exclude=${ours}`,
    "--branches",
    `--exclude=*/${ours}`,
    "--remotes",
    ...(fork ? [fork] : []),
  ];
  const neverUsers = new Set((await git(root, ["rev-list", tip, "--not", ...users, "--"])).split("\n"));
  let first = line.findIndex(({ sprint }) => sprint);
  if (first < 0) first = line.length;
  // A person may also have added to the branch before that. With no reflog, only an earlier sprint shows that they did.
  for (let one = line[first - 1]; one && neverUsers.has(one.commit); one = line[first - 1]) {
    if (!fork && (await landedSprints(root, specId, one.commit)).size === 0) break;
    first--;
  }
  const base = line[first]?.parent ?? tip;
  return { own: line.slice(first), base, wasOnUsersBranch: fork !== "" && (await isAncestor(root, base, fork)) };
}

/** Whether HEAD has taken the place of `base`, and is not just an older commit or another line of work. */
async function succeeds(root: string, head: string, base: string, wasOnUsersBranch: boolean): Promise<boolean> {
  if (wasOnUsersBranch || (await isAncestor(root, base, head))) return true;
  if (await isAncestor(root, head, base)) return false;
  const holders = await git(root, ["for-each-ref", "--format=%(refname)", "--contains", base, "refs/heads/"]);
  return holders.split("\n").every((ref) => ref === "" || ref.startsWith(`refs/heads/${branchOf("")}`));
}

/** A sprint that landed in another clone, or under an earlier release, may have no claim in the journal. */
async function claimOf(
  root: string,
  { commit, sprint = "", inputHash }: Commit,
  run: RunState | undefined,
): Promise<Claim> {
  const known = run?.tasks.get(sprint);
  const task = known?.inputHash === inputHash ? known : undefined;
  if (task?.claim) return task.claim;
  const format = "--format=%s%n%(trailers:key=Tests-Changed,valueonly,unfold)";
  const [summary, ...declared] = (await git(root, ["log", "-1", "--no-show-signature", format, commit, "--"])).split(
    "\n",
  );
  const testsChanged = declared.flatMap((value) => {
    const [test, ...reason] = value.split(": ");
    return test ? { test, reason: reason.join(": ") } : [];
  });
  const criteriaTests = task?.judgement?.criteria.flatMap(({ id, tests }) =>
    tests.length > 0 ? { criterion: id, tests } : [],
  );
  return { summary, testsChanged, criteriaTests };
}

function behind(name: string, base: string, isOnFleet = false): Diagnostic {
  const began = base.slice(0, 12);
  const [why, fix] = isOnFleet
    ? ["a fleet carries no sprints over", "once they have landed, run this again without --temporal"]
    : [
        "you are on an older commit or another branch",
        `switch back; or, to move the sprints here: git rebase --onto HEAD ${began} ${name} && git switch -`,
      ];
  return warning("branch_behind", `${name} stays on ${began}, where it began: ${why}`, { fix });
}
