import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { hashOf } from "../../formats/hash-of.js";
import { isRecord } from "../../formats/json/is-record.js";
import { projectCacheFolder } from "../../workspace/cache-folder.js";
import { commitTree, treeOf } from "../../workspace/commit-tree.js";
import { git, resolveCommit } from "../../workspace/git.js";
import { withFileLock } from "../../workspace/lock.js";
import { snapshotTree } from "../../workspace/snapshot-tree.js";
import { writeAtomically } from "../../workspace/write-atomically.js";

/** What the hooks remember of one conversation with an agent. */
export interface Session {
  /** The id of a commit or a tree: the project as the agent found it. */
  base?: string;
  /** The files' fingerprint, and their tree, when they were last dealt with. */
  fingerprint?: string;
  tree?: string;
  /** Why that tree fails, until the hook gives up on it. */
  failure?: string;
  /** The last end of a turn that a hook took up. */
  turn?: string;
  /** How many stops in a row were blocked. */
  blocks: number;
}

const version = 1;
const keptMilliseconds = 30 * 24 * 60 * 60 * 1000;

const folderOf = (root: string): string => projectCacheFolder(root, "sessions");
/** The id is other people's text, so only its hash names a file. */
const fileOf = (root: string, id: string): string => path.join(folderOf(root), `${hashOf(id)}.json`);

/** A record that is missing, damaged or of another version is a session that was never started. */
export function readSession(root: string, id: string): Session | undefined {
  try {
    const stored: unknown = JSON.parse(readFileSync(fileOf(root, id), "utf8"));
    if (!isRecord(stored) || stored.version !== version || typeof stored.blocks !== "number") return undefined;
    const [base, fingerprint, tree, failure, turn] = [
      stored.base,
      stored.fingerprint,
      stored.tree,
      stored.failure,
      stored.turn,
    ].map((value) => (typeof value === "string" ? value : undefined));
    return { base, fingerprint, tree, failure, turn, blocks: stored.blocks };
  } catch {
    return undefined;
  }
}

/** Stores what `change` makes of the record as it is now, since another hook of the session may have run meanwhile. */
export function updateSession(root: string, id: string, change: (stored: Session | undefined) => Session): Session {
  return withFileLock(root, () => {
    const session = change(readSession(root, id));
    writeAtomically(fileOf(root, id), JSON.stringify({ version, ...session }), 0o600);
    return session;
  });
}

export function forgetOldSessions(root: string): void {
  const folder = folderOf(root);
  for (const name of readdirSync(folder)) {
    const stats = statSync(path.join(folder, name), { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > keptMilliseconds) rmSync(path.join(folder, name), { force: true });
  }
}

/**
 * The project that a session began in, where the agent has since moved into a package that looks like a project too.
 * The search ends at the top of the repository: work in a nested one is no part of the outer one's change.
 */
export function findPinned(root: string, sessionId: string): string {
  const folders: string[] = [];
  for (let folder = root; folder !== folders.at(-1); folder = path.dirname(folder)) folders.push(folder);
  const inRepository = folders.slice(0, folders.findIndex((folder) => existsSync(path.join(folder, ".git"))) + 1);
  return inRepository.find((folder) => readSession(folder, sessionId)?.base !== undefined) ?? root;
}

/**
 * The project as it is now, uncommitted work included. That work gets a commit on no branch, a child of HEAD, so that
 * the trailers of later commits are still found.
 */
export async function pinBase(root: string): Promise<{ base: string; tree: string }> {
  const head = await resolveCommit(root, "HEAD");
  const tree = await snapshotTree(root, { base: head ?? (await git(root, ["mktree"])) });
  if (head === undefined) return { base: tree, tree };
  if (tree === (await treeOf(root, head))) return { base: head, tree };
  return { base: await commitTree(root, tree, head, "Uncommitted work, as an agent found it", { sign: false }), tree };
}
