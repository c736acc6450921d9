import { mkdirSync } from "node:fs";
import path from "node:path";
import { entriesOf, type Repository, tryGit } from "./git.js";
import { rawGit } from "./private-index.js";
import { withScratchFolder } from "./with-scratch-folder.js";

/** A commit or a tree, by its id, and what a conflict's markers call it. */
interface Side {
  id: string;
  label?: string;
}

const settings = ["core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false"];

/**
 * Git's merge, made with an empty folder for a checkout, since `git merge-tree` would need git 2.38. The tree holds the
 * files that conflict as git leaves them: with markers, where they can have any. Their names are raw, from the top.
 */
export function mergeTrees(
  repository: Repository,
  bases: string[],
  sides: [Side, Side],
): Promise<{ tree: string; conflicts: string[] } | { failure: string }> {
  return withScratchFolder(async (scratch) => {
    const [folder, index] = [path.join(scratch, "files"), path.join(scratch, "index")];
    mkdirSync(folder);
    const run = rawGit(repository, folder, index);
    await run(["read-tree", sides[0].id]);
    const labels = Object.fromEntries(sides.map(({ id, label }) => [`GITHEAD_${id}`, label ?? id]));
    const env = { ...labels, GIT_DIR: repository.gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index };
    const command = ["merge-recursive", ...bases, "--", ...sides.map(({ id }) => id)];
    const merge = await tryGit(folder, [...settings.flatMap((one) => ["-c", one]), ...command], { env });
    if (merge.ok) return { tree: await run(["write-tree"]), conflicts: [] };

    const unmerged = entriesOf(await run(["ls-files", "-z", "--unmerged"]));
    const conflicts = [...new Set(unmerged.map((entry) => entry.replace(/.*?\t/, "")))];
    if (conflicts.length === 0) return { failure: `${merge.stdout}${merge.stderr}`.trim() };
    await run(["update-index", "--force-remove", "-z", "--stdin"], conflicts);
    await run(["update-index", "--add", "-z", "--stdin"], entriesOf(await run(["ls-files", "-z", "--others"])));
    return { tree: await run(["write-tree"]), conflicts };
  });
}
