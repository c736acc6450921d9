import { git } from "./git.js";
import { entriesOf } from "./locate-repository.js";

/** The project's files in a commit or a tree. */
export async function listTree(root: string, revision: string): Promise<string[]> {
  return entriesOf(await git(root, ["ls-tree", "-r", "-z", "--name-only", revision]));
}
