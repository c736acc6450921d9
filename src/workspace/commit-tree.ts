import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import { git, locateRepository, tryGit } from "./git.js";
import { withScratchFolder } from "./with-scratch-folder.js";

/**
 * Commits as the user where git knows who that is, signed if `commit.gpgsign` says so. A commit that is only our own
 * record turns `sign` off. It touches no ref, index or file, and runs no hook.
 */
export async function commitTree(
  root: string,
  tree: string,
  parent: string,
  message: string,
  { sign = true, author }: { sign?: boolean; author?: { name: string; email: string; date: string } } = {},
): Promise<string> {
  const known = await Promise.all(["AUTHOR", "COMMITTER"].map((role) => tryGit(root, ["var", `GIT_${role}_IDENT`])));
  const identity = known.every(({ ok }) => ok)
    ? []
    : ["-c", "user.name=specproof", "-c", "user.email=specproof@localhost"];
  const command = [...identity, "commit-tree", tree, "-p", parent];
  const signs = sign && (await git(root, ["config", "--type=bool", "--default=false", "commit.gpgsign"])) === "true";
  const env = author && { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email, GIT_AUTHOR_DATE: author.date };
  if (!signs) return git(root, command, { input: message, env });
  const { ok, stdout, stderr } = await tryGit(root, [...command, "--gpg-sign"], { input: message, env });
  if (ok) return stdout.toString().trim();
  const fix = "unlock your signing key, or turn commit.gpgsign off; then run this again, which keeps the work";
  throw new Refusal(error("cannot_sign", `commit.gpgsign is set, but git could not sign: ${stderr}`, { fix }));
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

/** `tree` with these project-relative files as `other` has them. */
export async function withFilesOf(root: string, tree: string, other: string, files: string[]): Promise<string> {
  if (files.length === 0) return tree;
  return withScratchFolder(async (scratch) => {
    const env = { GIT_INDEX_FILE: path.join(scratch, "index") };
    await git(root, ["read-tree", tree], { env });
    await git(root, ["--literal-pathspecs", "reset", "--quiet", other, "--", ...files], { env });
    return git(root, ["write-tree"], { env });
  });
}

/** `tree` with one more file, or a new text for one. `file` is project-relative. */
export async function addFile(root: string, tree: string, file: string, text: string): Promise<string> {
  const { top, prefix } = await locateRepository(root);
  const blob = await git(top, ["hash-object", "-w", "--stdin"], { input: text });
  return withScratchFolder(async (scratch) => {
    const env = { GIT_INDEX_FILE: path.join(scratch, "index") };
    await git(top, ["read-tree", tree], { env });
    await git(top, ["update-index", "--add", "--cacheinfo", "100644", blob, prefix + file], { env });
    return git(top, ["write-tree"], { env });
  });
}
