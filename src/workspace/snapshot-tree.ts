import { lstatSync } from "node:fs";
import path from "node:path";
import { git } from "./git.js";
import { entriesOf, gitOver, locateRepository } from "./locate-repository.js";
import { bookkeeping } from "./project-path.js";
import { withScratchFolder } from "./with-scratch-folder.js";

/** Installed or generated, so nobody's work even in a project that forgot to ignore them. */
export const generatedFolders = ["node_modules", ".venv", "__pycache__", ".pytest_cache"];

export interface SnapshotOptions {
  /** The project itself, or a copy's `folder`. */
  folder?: string;
  base: string;
  /** Project-relative paths that stay as `base` has them, like bookkeeping. */
  ignore?: string[];
}

/** Stores a folder's unignored files in root's repository. The tree is the whole repository's, so it can be committed. */
export async function snapshotTree(root: string, options: SnapshotOptions): Promise<string> {
  const { folder = root, base, ignore = [] } = options;
  const repository = await locateRepository(root);
  const ignored = [...bookkeeping, ...ignore.filter((file) => !file.startsWith("../"))];
  const scope = ["--", ".", ...ignored.map((file) => `:(exclude,literal)${file}`)];
  const { staged, sparse } = folder === root ? await readUsersIndex(root, scope) : { staged: [], sparse: [] };

  return withScratchFolder(async (scratch) => {
    const run = gitOver(repository, folder, path.join(scratch, "index"));
    await run(["read-tree", base]);
    const tracked = new Set(entriesOf(await run(["ls-files", "-z", ...scope])));
    const absent = sparse.filter((file) => tracked.has(file));
    if (absent.length > 0) await run(["update-index", "--assume-unchanged", "-z", "--stdin"], absent);
    if (tracked.size > 0) await run(["add", "--update", ...scope]);

    const excludes = generatedFolders.map((name) => `--exclude=${name}`);
    const untracked = entriesOf(await run(["ls-files", "-z", "--others", "--exclude-standard", ...excludes, ...scope]));
    // A name that ends in a slash is another repository inside this one.
    const added = [...untracked, ...staged].filter((file) => !tracked.has(file) && !file.endsWith("/"));
    if (added.length > 0) await run(["update-index", "--add", "--replace", "-z", "--stdin"], added);
    return run(["write-tree"]);
  });
}

/** Files added in spite of .gitignore count, and files left out by a sparse checkout are not deleted. */
async function readUsersIndex(root: string, scope: string[]): Promise<{ staged: string[]; sparse: string[] }> {
  const list = async (...flags: string[]) => entriesOf(await git(root, ["ls-files", "-z", ...flags, ...scope]));
  const [all, deleted] = await Promise.all([list("-t", "--stage"), list("--deleted")]);
  const gone = new Set(deleted);
  const staged: string[] = [];
  const sparse: string[] = [];
  for (const entry of all) {
    const file = entry.slice(entry.indexOf("\t") + 1);
    const stats = gone.has(file) ? undefined : lstatSync(path.join(root, file), { throwIfNoEntry: false });
    if (stats === undefined && entry.startsWith("S")) sparse.push(file);
    if (stats !== undefined && (!stats.isDirectory() || entry.startsWith("160000", 2))) staged.push(file);
  }
  return { staged, sparse };
}
