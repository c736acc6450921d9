import { commitTree, treeOf } from "../../workspace/commit-tree.js";
import { git, resolveCommit } from "../../workspace/git.js";
import { snapshotTree } from "../../workspace/snapshot-tree.js";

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
