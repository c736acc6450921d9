import path from "node:path";
import { versionOf } from "../builders/write-output.js";
import { Refusal } from "../formats/diagnostic.js";
import { listSome } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import type { TaskState } from "../journal/run-state.js";
import { commitTree } from "../workspace/commit-tree.js";
import { entriesOf, git, locateRepository, tryGit, updateRef } from "../workspace/git.js";
import { readBytes } from "../workspace/read-text.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { listLeftovers } from "./leftovers.js";

type Work = Pick<TaskState, "id" | "title" | "judgement" | "moved" | "writes"> & { start: string };

/**
 * Before a builder or a clean-up gets at a sprint's copy, git keeps what a person has changed there: whatever is
 * neither as it started, nor as it was last judged or moved, nor as a builder or a test wrote it. The result tells them where it is.
 */
export async function keepHandEdits(root: string, copy: string, work: Work): Promise<string | undefined> {
  const { id, title, start, judgement, moved, writes } = work;
  const { top, prefix } = await locateRepository(root);
  const folder = path.resolve(copy, prefix);
  const ignore = listLeftovers({ top: copy, folder });
  const tree = await snapshotTree(root, { folder, base: start, whole: true, ignore });
  const unlike = async (other: string): Promise<string[]> =>
    entriesOf(await git(top, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", other, tree, "--"]));
  // Git prunes a tree that no ref holds, after some weeks.
  let unknown = await unlike(start);
  for (const known of [judgement?.tree, moved?.tree]) {
    if (!known || !(await tryGit(top, ["cat-file", "-e", known])).ok) continue;
    const since = new Set(await unlike(known));
    unknown = unknown.filter((file) => since.has(file));
  }

  const written = new Set(writes.map(({ file, after }) => `${prefix}${file}\0${after}`));
  const isBuilders = (file: string): boolean => written.has(`${file}\0${versionAt(copy, file)}`);
  const edited = unknown.filter((file) => !isBuilders(file));
  if (edited.length === 0) return undefined;

  // Named by its content, so that a later edit never takes its place.
  const ref = `refs/specproof/edits/${id}-${tree.slice(0, 8)}`;
  await updateRef(root, [ref, await commitTree(root, tree, start, `Edits to ${id}\n`, { sign: false })]);
  const files = listSome(edited.map((file) => plainLine(file)));
  return `the edits to ${files} in the folder of "${title}" are kept in git; see them with: git show ${ref}`;
}

/** No builder writes what cannot be read as a file. */
function versionAt(copy: string, file: string): string | undefined {
  try {
    return versionOf(readBytes(copy, file));
  } catch (thrown) {
    if (thrown instanceof Refusal) return undefined;
    throw thrown;
  }
}
