import { existsSync } from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import type { RunState, TaskState } from "../journal/run-state.js";
import { projectCacheFolder } from "../workspace/cache-folder.js";
import { entriesOf, git, locateRepository, type Repository, topOf } from "../workspace/git.js";
import { isProtected } from "../workspace/guarded-paths.js";
import { ignoredByBase } from "../workspace/list-needed-files.js";
import { relativePath } from "../workspace/project-path.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { listLeftovers } from "./leftovers.js";

/** Where a sprint's unlanded work is. It stays there after a failure or a crash, for a person to see and edit. */
export function sprintCopyOf(root: string, runId: string, { id, start }: Pick<TaskState, "id" | "start">): string {
  return path.join(projectCacheFolder(root, "sprints"), runId, `${id}-${start?.slice(0, 8)}`);
}

/** The project's folder in each copy that still holds work, by sprint. */
export async function unlandedFolders(root: string, { runId, tasks }: RunState): Promise<Map<string, string>> {
  const kept = [...tasks.values()].filter((task) => task.start && existsSync(sprintCopyOf(root, runId, task)));
  const prefix = kept.length > 0 ? (await locateRepository(root)).prefix : "";
  return new Map(kept.map((task) => [task.id, path.resolve(sprintCopyOf(root, runId, task), prefix)]));
}

/**
 * The tree that would land from a copy's `folder`. What no plan may write is `guarded`, and does not land from any
 * builder. Nor do the user's own carried files, or what tests wrote.
 */
export async function snapshotWork(
  { root, folder, start }: { root: string; folder: string; start: string },
  repository: Repository,
  carry: readonly string[],
): Promise<{ tree: string; guarded: string[] }> {
  const tree = await snapshotTree(root, { folder, base: start });
  const changed = async (...flags: string[]): Promise<string[]> =>
    entriesOf(await git(root, ["diff-tree", "-r", "-z", "--name-only", "--relative", ...flags, start, tree]));
  const guarded = (await changed()).filter(isProtected);
  const added = await changed("--diff-filter=A");
  // A builder may have taken a carried file out of .gitignore.
  const usersToo = added.filter((file) => existsSync(path.join(root, file))).map((file) => repository.prefix + file);
  const usersOwn = await ignoredByBase(repository, start, usersToo);
  const carried = carry.map((entry) => relativePath(root, entry)).flatMap((file) => [file, `${file}/**`]);
  const isCarried = picomatch(carried, { dot: true });
  const ignore = [
    ...guarded,
    ...usersOwn.map((file) => file.slice(repository.prefix.length)),
    ...listLeftovers({ top: topOf(folder, repository), folder }),
    ...added.filter((file) => isCarried(file)),
  ];
  return { tree: ignore.length === 0 ? tree : await snapshotTree(root, { folder, base: start, ignore }), guarded };
}
