import path from "node:path";
import { type GitOptions, git } from "./git.js";

export interface Repository {
  /** The top of the user's checkout. */
  top: string;
  /** From there to the project: empty, or ending in a slash. */
  prefix: string;
  gitDir: string;
  /** Holds the objects. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
  objectFormat: string;
}

export async function locateRepository(root: string): Promise<Repository> {
  const questions = ["--show-toplevel", "--show-prefix", "--git-dir", "--git-common-dir", "--show-object-format"];
  const answers = await git(root, ["rev-parse", "--path-format=absolute", ...questions]);
  const [top = root, prefix = "", gitDir = "", commonDir = "", objectFormat = ""] = answers.split("\n");
  return { top, prefix, gitDir, commonDir, objectFormat };
}

/** Settings that would tie a private index to the user's own checkout, leave files beside it, or hide an edit. */
const detached = [
  ...["sparseCheckout", "splitIndex", "fsmonitor", "untrackedCache", "ignoreStat", "safecrlf"].map(
    (name) => `${name}=false`,
  ),
  "trustctime=true",
  "checkStat=default",
].flatMap((setting) => ["-c", `core.${setting}`]);

/**
 * Git in `folder`, which stands for the project, with the user's objects and settings but an index of its own.
 * A copy's own .git is never consulted: tests can write to it.
 */
export function gitOver({ gitDir, prefix }: Repository, folder: string, index: string, options: GitOptions = {}) {
  const workTree = path.resolve(folder, path.relative(`/${prefix}`, "/"));
  const env = { ...options.env, GIT_DIR: gitDir, GIT_WORK_TREE: workTree, GIT_INDEX_FILE: index };
  return (args: string[], paths?: string[]): Promise<string> =>
    git(folder, [...detached, ...args], { ...options, env, input: paths?.map((file) => `${file}\0`).join("") });
}

/** The entries of git's `-z` output. */
export function entriesOf(output: string): string[] {
  return output.split("\0").filter((entry) => entry !== "");
}
