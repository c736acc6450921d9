import path from "node:path";
import { git, tryGit } from "./git.js";
import { locateRepository } from "./locate-repository.js";
import { withScratchFolder } from "./with-scratch-folder.js";

/** Commits as the user where git knows who that is. It touches no ref, index or file, and runs no hook. */
export async function commitTree(root: string, tree: string, parent: string, message: string): Promise<string> {
  const known = await Promise.all(["AUTHOR", "COMMITTER"].map((role) => tryGit(root, ["var", `GIT_${role}_IDENT`])));
  const identity = known.every(({ ok }) => ok)
    ? []
    : ["-c", "user.name=specproof", "-c", "user.email=specproof@localhost"];
  return git(root, [...identity, "commit-tree", tree, "-p", parent], { input: message });
}

export function treeOf(root: string, commit: string): Promise<string> {
  return git(root, ["rev-parse", `${commit}^{tree}`]);
}

export async function isAncestor(root: string, older: string, newer: string): Promise<boolean> {
  return (await tryGit(root, ["merge-base", "--is-ancestor", older, newer])).ok;
}

/** The tree of `onto` with the change from `base` to `tree` merged in, or undefined when they conflict. */
export async function rebaseTree(
  root: string,
  { base, tree, onto }: { base: string; tree: string; onto: string },
): Promise<string | undefined> {
  if (base === onto) return tree;
  const { top } = await locateRepository(root);
  const patch = await tryGit(top, ["diff-tree", "-p", "--binary", "--full-index", base, tree]);
  return withScratchFolder(async (scratch) => {
    const env = { GIT_INDEX_FILE: path.join(scratch, "index") };
    await git(top, ["read-tree", onto], { env });
    const apply = ["apply", "--cached", "--3way", "--whitespace=nowarn"];
    const merged =
      patch.ok && (patch.stdout.length === 0 || (await tryGit(top, apply, { env, input: patch.stdout })).ok);
    return merged ? git(top, ["write-tree"], { env }) : undefined;
  });
}
