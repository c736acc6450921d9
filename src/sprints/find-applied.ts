import type { RunState } from "../journal/run-state.js";
import { entriesOf, git, resolveCommit, tryGit } from "../workspace/git.js";
import { type Change, listChanges } from "../workspace/list-changes.js";
import { proofsFolder } from "./find-spec.js";
import { landedSprints } from "./landed-sprints.js";

export interface RunCommit {
  sprint: string;
  commit: string;
  inputHash?: string;
}

/** A spec run's commits, with any landing on `tip` that a crash kept out of the journal. */
export async function commitsOfRun(root: string, run: RunState, tip: string | undefined): Promise<RunCommit[]> {
  const landed = tip === undefined ? undefined : await landedSprints(root, run.subject, tip);
  return [...run.tasks.values()].flatMap(({ id, end, inputHash }) => {
    const landing = landed?.get(id);
    const commit = end?.commit ?? (landing?.inputHash === inputHash ? landing?.commit : undefined);
    if (commit === undefined) return [];
    return { sprint: id, commit, inputHash: landing?.commit === commit ? landing.inputHash : inputHash };
  });
}

/**
 * For each of `commits` that the history of `tip` holds and has not reverted, the commit that stands for it there:
 * itself, or what a rebase or a cherry-pick made of it.
 */
export async function findCopies(root: string, specId: string, commits: RunCommit[], tip: string) {
  const landed = await landedSprints(root, specId, tip);
  const copies = new Map<string, string>();
  for (const { sprint, commit, inputHash } of commits) {
    const landing = landed.get(sprint);
    if (landing && (landing.commit === commit || landing.inputHash === inputHash)) copies.set(commit, landing.commit);
  }
  return copies;
}

/**
 * The files that show a commit's work in the user's HEAD or index, if half of those that it changed do. A squash keeps
 * no trace of the commit, and the files may have been edited or moved since, so this goes by their lines.
 */
export async function findCarriedFiles(root: string, commit: string): Promise<string[]> {
  const { changes, carried } = await followChanges(root, commit);
  return carried.length * 2 >= changes.length ? carried : [];
}

/**
 * Whether `tip` holds all of a commit's work under another name. A sprint's record of its proof says so, however its
 * files were edited since. With no record, every file must show it.
 */
export async function isSquashed(root: string, commit: string, sprint: string, tip: string): Promise<boolean> {
  const recordIn = async (revision: string): Promise<string> =>
    (await tryGit(root, ["cat-file", "blob", `${revision}:./${proofsFolder}/${sprint}.json`])).stdout.toString();
  const [before, after, now] = await Promise.all([`${commit}^`, commit, tip].map(recordIn));
  if (before !== after && after === now) return true;
  const { changes, carried } = await followChanges(root, commit, tip);
  const isWork = (file: string): boolean => !file.startsWith(`${proofsFolder}/`);
  const work = changes.filter(({ file }) => isWork(file));
  return work.length > 0 && carried.filter(isWork).length === work.length;
}

/** A commit's changes, and the files of `tip`, or else of the index, that show one. */
async function followChanges(
  root: string,
  commit: string,
  tip = "",
): Promise<{ changes: Change[]; carried: string[] }> {
  if ((await resolveCommit(root, `${commit}^`)) === undefined) return { changes: [], carried: [] };
  const changes = await listChanges(root, `${commit}^`, commit);
  const sides = tip ? ["diff-tree", "-r", commit, tip] : ["diff-index", "--cached", commit];
  const diff = [...sides, "-z", "--name-status", "--relative", "--find-renames", "--"];
  const fields = entriesOf(await git(root, diff));
  const since = new Map<string, string>();
  for (let at = 0; at < fields.length; ) {
    const names = fields[at++]?.startsWith("R") ? [fields[at++], fields[at++]] : [fields[at++]];
    since.set(names[0] ?? "", names.at(-1) ?? "");
  }
  const carried: string[] = [];
  for (const change of changes) {
    const file = since.get(change.file);
    if (file === undefined) carried.push(change.file);
    else if (holdsLines(change, (await tryGit(root, ["cat-file", "blob", `${tip}:./${file}`])).stdout))
      carried.push(file);
  }
  return { changes, carried };
}

/** Whether most of what the change added is there. Of one that only removed lines, whether most of those are gone. */
function holdsLines({ before = "", after = "" }: Change, now: Buffer): boolean {
  const linesOf = (text: string) => new Set(text.match(/[\p{L}\p{N}].*[\p{L}\p{N}]/gu));
  const [old, changed, present] = [linesOf(before), linesOf(after), linesOf(now.toString())];
  const added = [...changed].filter((line) => !old.has(line));
  if (added.length > 0) return added.filter((line) => present.has(line)).length * 2 > added.length;
  const removed = [...old].filter((line) => !changed.has(line));
  return removed.filter((line) => !present.has(line)).length * 2 > removed.length;
}
