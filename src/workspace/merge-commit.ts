import { readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { plainLine } from "../formats/plain-text.js";
import { treeOf } from "./commit-tree.js";
import { entriesOf, git, locateRepository, type Repository, resolveCommit, tryGit } from "./git.js";
import { refuseMidOperation } from "./git-operation.js";
import { removeIfEmpty } from "./lock.js";
import { mergeTrees } from "./merge-trees.js";
import {
  copyUsersIndex,
  type Difference,
  differencesOf,
  listEdits,
  pathOfName,
  rawGit,
  shownName,
  statName,
} from "./private-index.js";
import { withScratchFolder } from "./with-scratch-folder.js";

export type Merge =
  /** Git's settings or hooks can make another tree than the one that was worked out. */
  | { kind: "merged"; asPlanned: boolean }
  /** HEAD has all of the change already, by whatever commits. */
  | { kind: "needless" }
  | { kind: "conflict" | "in_the_way" | "rejected" | "stopped" | "failed"; reason: string }
  /** Git failed, and these files could not be put back. */
  | { kind: "unfinished"; reason: string };

interface Request {
  head: string;
  commit: string;
  message: string;
  /** Given the tree that the merge will have, says why it must not be made. It may take long. */
  objectTo(tree: string): Promise<string | undefined>;
  /** Heeded until the first file changes. From then on the merge is seen through. */
  signal?: AbortSignal;
}

/**
 * Merges a commit into the user's checkout, wholly or not at all. The result is worked out elsewhere first, and git
 * starts only once no edited, untracked or ignored file is in its way: its own ways of backing out lose some of those.
 */
export async function mergeCommit(root: string, { head, commit, message, objectTo, signal }: Request): Promise<Merge> {
  const repository = await locateRepository(root);
  const { top } = repository;
  const bases = (await tryGit(top, ["merge-base", "--all", head, commit])).stdout.toString().match(/\w+/g);
  if (bases === null) return { kind: "conflict", reason: "it shares no history with your branch" };
  if (bases[0] === commit) return { kind: "needless" };
  const fastForward = bases[0] === head;
  const merged = fastForward
    ? { tree: await treeOf(top, commit), conflicts: [] }
    : await mergeTrees(repository, bases, [{ id: head }, { id: commit }]);
  if ("failure" in merged) return { kind: "conflict", reason: merged.failure };
  const { tree, conflicts } = merged;
  if (conflicts.length > 0)
    return { kind: "conflict", reason: `it conflicts with your commits in ${listNames(conflicts)}` };
  if (tree === (await treeOf(top, head))) return { kind: "needless" };

  const diff = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", head, tree];
  const changes = differencesOf(await git(top, diff, { encoding: "latin1" }));
  const hindrance = () => findHindrance(repository, head, changes, fastForward);
  const refusal = (await hindrance()) ?? (await review(tree, objectTo, signal)) ?? (await hindrance());
  if (signal?.aborted) return { kind: "stopped", reason: "it was interrupted" };
  if (refusal) return refusal;

  const reason = await mergeInPlace(top, commit, message);
  const landed = await tryGit(top, ["merge-base", "--is-ancestor", commit, "HEAD"], { detached: true });
  if (landed.ok) return { kind: "merged", asPlanned: tree === (await treeOf(top, "HEAD")) };
  const left = await putBack(repository, head, tree, changes);
  if (left.length === 0) return { kind: "failed", reason };
  return { kind: "unfinished", reason: `${reason}\nthese files are not as they were: ${listNames(left)}` };
}

async function review(tree: string, objectTo: Request["objectTo"], signal?: AbortSignal): Promise<Merge | undefined> {
  const reason = await objectTo(tree).catch((thrown: unknown) => {
    if (!signal?.aborted) throw thrown;
    return undefined;
  });
  return reason === undefined ? undefined : { kind: "rejected", reason };
}

/** Asked again after the review, since the user may have worked on meanwhile. */
async function findHindrance(
  repository: Repository,
  head: string,
  changes: Difference[],
  fastForward: boolean,
): Promise<Merge | undefined> {
  await refuseMidOperation(repository.top);
  const obstacles = await findObstacles(repository, head, changes, fastForward);
  if ((await resolveCommit(repository.top, "HEAD")) !== head)
    return { kind: "stopped", reason: "your branch moved while the merge was being judged" };
  return obstacles.length > 0 ? { kind: "in_the_way", reason: obstacles.join("\n") } : undefined;
}

async function findObstacles(repository: Repository, head: string, changes: Difference[], fastForward: boolean) {
  const { staged, edited } = await listUncommitted(repository, head);
  const touched = new Set(changes.map(({ name }) => name));
  const isFileBefore = ({ status, oldMode }: Difference): boolean => status !== "A" && oldMode !== "160000";
  const tracked = new Set(changes.filter(isFileBefore).map(({ name }) => name));
  // A submodule's own files are left as they are.
  const written = changes.filter(({ status, newMode }) => status !== "D" && !(status === "M" && newMode === "160000"));
  const found = {
    "uncommitted changes": [...staged, ...edited].filter((name) => touched.has(name)),
    "staged changes, which a merge commit would take along": staged.filter(
      (name) => !fastForward && !touched.has(name),
    ),
    "untracked or ignored files": written
      .flatMap(({ name }) => occupantsOf(repository.top, name))
      .filter((name) => !tracked.has(name)),
  };
  return Object.entries(found).flatMap(([what, names]) =>
    names.length > 0 ? `in the way are ${what}: ${listNames(names)}` : [],
  );
}

function listUncommitted(repository: Repository, head: string): Promise<{ staged: string[]; edited: string[] }> {
  return withScratchFolder(async (scratch) => {
    const index = path.join(scratch, "index");
    const run = rawGit(repository, repository.top, index);
    await copyUsersIndex(repository, index, run);
    const edited = (await listEdits(run, { submodules: false })).map(({ name }) => name);
    const diff = ["diff-index", "-z", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none"];
    return { staged: entriesOf(await run([...diff, head, "--"])), edited };
  });
}

/** What has to go for a file to be written: one where it needs a folder, one of its name, or all in a folder of its name. */
function occupantsOf(top: string, name: string): string[] {
  const parts = name.split("/");
  for (let depth = 1; depth < parts.length; depth++) {
    const parent = parts.slice(0, depth).join("/");
    const stats = statName(top, parent);
    if (!stats?.isDirectory()) return stats ? [parent] : [];
  }
  const filesAt = (at: string): string[] => {
    const stats = statName(top, at);
    if (!stats?.isDirectory()) return stats ? [at] : [];
    return readdirSync(pathOfName(top, at), "latin1").flatMap((child) => filesAt(`${at}/${child}`));
  };
  return filesAt(name);
}

/** Takes the commit, then the flags. It holds git's output back, since a write to the pipe of a dead reader kills. */
const mergeOrAbort = `!f() {
  output=$(git merge "$@" 2>&1) && return
  test "$(git rev-parse --quiet --verify MERGE_HEAD)" != "$1" || git merge --abort >/dev/null 2>&1
  printf %s "$output"
}; f`;

/** Git's own merge, with the user's hooks and signature. Whatever becomes of us, it ends merged or aborted. */
async function mergeInPlace(top: string, commit: string, message: string): Promise<string> {
  const branch = await git(top, ["branch", "--show-current"]);
  // A branch's own options could make it a squash, or drop one side.
  const ownOptions = branch === "" ? [] : [`--config-env=branch.${branch}.mergeOptions=SPECPROOF_MERGE_OPTIONS`];
  const settings = [...ownOptions, "-c", "submodule.recurse=false", "-c", `alias.specproof-merge=${mergeOrAbort}`];
  const flags = ["--ff", "--commit", "--no-edit", "--no-stat", "--no-autostash", "--no-overwrite-ignore"];
  const { stdout, stderr } = await tryGit(top, [...settings, "specproof-merge", commit, ...flags, "-m", message], {
    detached: true,
    env: { SPECPROOF_MERGE_OPTIONS: "--ff" },
  });
  return `${stdout}${stderr}`.trim();
}

/**
 * Git stops halfway when it cannot write a file. This takes back those that it wrote or removed, and returns the
 * changed files that are neither its work nor as they were.
 */
async function putBack(repository: Repository, head: string, tree: string, changes: Difference[]): Promise<string[]> {
  const { top } = repository;
  const files = changes.filter(({ oldMode, newMode }) => oldMode !== "160000" && newMode !== "160000");
  const touched = new Set(files.map(({ name }) => name));
  const unsettled = async (): Promise<string[]> => {
    const { staged, edited } = await listUncommitted(repository, head);
    const added = files.filter(({ status, name }) => status === "A" && statName(top, name)?.isDirectory() === false);
    return [...staged, ...edited, ...added.map(({ name }) => name)].filter((name) => touched.has(name));
  };
  const altered = new Set(await unsettled());
  if (altered.size === 0) return [];

  await withScratchFolder(async (scratch) => {
    const run = rawGit(repository, top, path.join(scratch, "index"));
    await run(["read-tree", tree]);
    const unlikeMerge = new Set((await listEdits(run, { submodules: false })).map(({ name }) => name));
    const isGits = ({ name, status }: Difference): boolean =>
      !statName(top, name) || statName(top, name)?.isDirectory() || (status !== "D" && !unlikeMerge.has(name));
    const ours = files.filter((file) => altered.has(file.name) && isGits(file));
    for (const { name, status } of ours) if (status === "A") removeWithEmptyFolders(top, name);
    const names = ours.filter(({ status }) => status !== "A").map(({ name }) => `${name}\0`);
    const input = Buffer.from(names.join(""), "latin1");
    await tryGit(top, ["checkout-index", "--force", "--index", "-z", "--stdin"], { input, detached: true });
  });
  return unsettled();
}

function removeWithEmptyFolders(top: string, name: string): void {
  rmSync(pathOfName(top, name), { force: true });
  let folder = path.posix.dirname(name);
  while (folder !== "." && removeIfEmpty(pathOfName(top, folder))) folder = path.posix.dirname(folder);
}

function listNames(names: string[]): string {
  const distinct = [...new Set(names)];
  const shown = distinct.slice(0, 10).map((name) => plainLine(shownName(name)));
  return shown.join(", ") + (distinct.length > shown.length ? ` and ${distinct.length - shown.length} more` : "");
}
