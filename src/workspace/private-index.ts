import { copyFileSync, lstatSync, type Stats, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { entriesOf, gitOver, type Repository } from "./git.js";
import { errorCode } from "./project-path.js";

/**
 * Git at the top of a checkout, with an index of our own. Names are raw: one character for each byte, from the top,
 * so that a name that is not UTF-8 goes back to git as it came.
 */
export type RawGit = (args: string[], names?: string[]) => Promise<string>;

/** One line of git's raw diff. The mode and id of a side that lacks the file are zeros. */
export interface Difference {
  name: string;
  /** A, D, M, T (another type) or U (unmerged). */
  status: string;
  oldMode: string;
  newMode: string;
  oldId: string;
}

export const rawName = (text: string): string => Buffer.from(text).toString("latin1");

export const shownName = (name: string): string => Buffer.from(name, "latin1").toString();

export const pathOfName = (top: string, name: string): Buffer => Buffer.from(`${rawName(top)}/${name}`, "latin1");

export function rawGit(repository: Repository, top: string, index: string, env?: Record<string, string>): RawGit {
  return gitOver({ ...repository, prefix: "" }, top, index, { env, encoding: "latin1" });
}

/** Fills `index` from the user's own, with nothing overlooked but the files that a sparse checkout leaves out. */
export async function copyUsersIndex({ gitDir, top }: Repository, index: string, run: RawGit): Promise<void> {
  const source = path.join(gitDir, "index");
  const stats = statSync(source, { throwIfNoEntry: false });
  if (stats === undefined) return;
  copyFileSync(source, index);
  // Git rereads any file that is as new as the index, so the copy must look no newer.
  utimesSync(index, stats.atime, Math.floor(stats.mtimeMs / 1000));

  const entries = entriesOf(await run(["ls-files", "-z", "-v"]));
  const tagged = (tag: RegExp): string[] => entries.filter((entry) => tag.test(entry)).map((entry) => entry.slice(2));
  const overlooked = {
    "--no-assume-unchanged": tagged(/^[hs]/),
    "--no-skip-worktree": tagged(/^[Ss]/).filter((name) => statName(top, name)),
  };
  for (const [flag, names] of Object.entries(overlooked)) {
    if (names.length > 0) await run(["update-index", flag, "-z", "--stdin"], names);
  }
}

/** The tracked files that are not as the index has them. It stores nothing. */
export async function listEdits(run: RawGit, { submodules }: { submodules: boolean }): Promise<Difference[]> {
  await run(["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
  const ignored = `--ignore-submodules=${submodules ? "dirty" : "all"}`;
  return differencesOf(await run(["diff-files", "-z", "-0", "--no-renames", ignored]));
}

/** Reads the `-z` output of diff-files, diff-index or diff-tree, without renames. */
export function differencesOf(output: string): Difference[] {
  return [...output.matchAll(/:(\d+) (\d+) (\w+) \w+ (\w)\0([^\0]+)\0/g)].map(
    ([, oldMode = "", newMode = "", oldId = "", status = "", name = ""]) => {
      return { name, status, oldMode, newMode, oldId };
    },
  );
}

export function statName(top: string, name: string): Stats | undefined {
  try {
    return lstatSync(pathOfName(top, name), { throwIfNoEntry: false });
  } catch (thrown) {
    if (errorCode(thrown) === "ENOTDIR") return undefined;
    throw thrown;
  }
}
