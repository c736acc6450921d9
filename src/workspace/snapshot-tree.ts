import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { entriesOf, locateRepository, type Repository, topOf, tryGit } from "./git.js";
import {
  copyUsersIndex,
  type Difference,
  listEdits,
  pathOfName,
  type RawGit,
  rawGit,
  rawName,
  statName,
} from "./private-index.js";
import { bookkeeping } from "./project-path.js";
import { maxFileBytes } from "./read-text.js";
import { withScratchFolder } from "./with-scratch-folder.js";

/** Installed or generated, so nobody's work even in a project that forgot to ignore them. */
export const generatedFolders = ["node_modules", ".venv", "__pycache__", ".pytest_cache"];

interface SnapshotOptions {
  /** The project itself, or a copy's `folder`. */
  folder?: string;
  base: string;
  /** Project-relative paths that stay as `base` has them, like bookkeeping. */
  ignore?: string[];
  /** Also takes what lies beside the project in its repository. That is the default in the user's own checkout. */
  whole?: boolean;
  /** With false, the tree's id is only worked out, and nothing is written to the repository. */
  store?: boolean;
}

/** Stores a folder's unignored files in root's repository. The tree is the whole repository's, so it can be committed. */
export async function snapshotTree(root: string, options: SnapshotOptions): Promise<string> {
  const { folder = root, base, ignore = [], whole = folder === root, store = true } = options;
  const repository = await locateRepository(root);
  const isCopy = folder !== root;
  const top = topOf(folder, repository);
  const prefix = rawName(repository.prefix);
  const asBase = [...bookkeeping, ...ignore]
    .map((file) => path.posix.join(repository.prefix, file))
    .filter((file) => !file.startsWith("../"));
  const isTaken = takenNames(prefix, whole, asBase.map(rawName));

  return withScratchFolder(async (scratch) => {
    const index = path.join(scratch, "index");
    const run = rawGit(repository, top, index, store ? undefined : scratchObjects(repository, scratch));
    await (isCopy ? run(["read-tree", base]) : copyUsersIndex(repository, index, run));

    // A commit made in a copy's submodule would exist nowhere else.
    const edits = (await listEdits(run, { submodules: !isCopy })).filter(({ name }) => isTaken(name));
    const deleted = edits.filter(({ status }) => status === "D").map(({ name }) => name);
    if (deleted.length > 0) await run(["update-index", "--force-remove", "-z", "--stdin"], deleted);

    // Git also calls a file modified when its attributes would now store it otherwise, as with a CRLF blob under `text`.
    const differing = edits.filter((edit) => edit.status !== "D" && !holdsBlob(top, edit, repository.objectFormat));
    const edited = isCopy ? await unlikeCheckout(run, top, differing, scratch) : differing;
    const untracked = await listUntracked(run, repository, whole);
    const names = [...edited.map(({ name }) => name), ...untracked.filter(isTaken)];
    const add = ["update-index", "--add", "--remove", "--replace", ...(store ? [] : ["--info-only"]), "-z", "--stdin"];
    // Git LFS would keep what it filters in the repository.
    const settings = store ? [] : ["-c", `lfs.storage=${path.join(scratch, "lfs")}`];
    if (names.length > 0) await run([...settings, ...add], names);

    if (!isCopy) await run(["reset", "--quiet", base, "--", ...asBase.map((file) => `:(literal)${file}`)]);
    return run(["write-tree", ...(store ? [] : ["--missing-ok"])]);
  });
}

function takenNames(prefix: string, whole: boolean, asBase: string[]): (name: string) => boolean {
  const kept = new Set(asBase);
  return (name) => {
    const parts = name.split("/");
    if (parts.some((_, index) => kept.has(parts.slice(0, index + 1).join("/")))) return false;
    // The packages beside the project keep books of their own.
    return name.startsWith(prefix) || (whole && !bookkeeping.some((folder) => parts.includes(folder)));
  };
}

/** The environment in which git reads the repository's objects, and writes new ones under `scratch`. */
function scratchObjects({ commonDir }: Repository, scratch: string): Record<string, string> {
  const objects = path.join(scratch, "objects");
  mkdirSync(path.join(objects, "info"), { recursive: true });
  writeFileSync(path.join(objects, "info", "alternates"), `${path.join(commonDir, "objects")}\n`);
  return { GIT_OBJECT_DIRECTORY: objects };
}

const isFileOfSameMode = ({ status, oldMode, newMode }: Difference): boolean =>
  status === "M" && oldMode === newMode && oldMode.startsWith("100");

/** An empty file is left to git, since the index lists one that is only meant to be added as empty too. */
function holdsBlob(top: string, edit: Difference, objectFormat: string): boolean {
  const bytes = isFileOfSameMode(edit) ? bytesOf(top, edit.name) : undefined;
  if (!bytes?.length) return false;
  return createHash(objectFormat).update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === edit.oldId;
}

/** Leaves out the files that are still as a checkout writes them, through a filter that does not undo itself. */
async function unlikeCheckout(run: RawGit, top: string, edits: Difference[], scratch: string): Promise<Difference[]> {
  const names = edits.filter(isFileOfSameMode).map(({ name }) => name);
  if (names.length === 0) return edits;
  const fresh = path.join(scratch, "checkout");
  await run(["checkout-index", `--prefix=${fresh}/`, "-z", "--stdin"], names);
  return edits.filter(({ name }) => {
    const [before, now] = [bytesOf(fresh, name), bytesOf(top, name)];
    return !(before && now?.equals(before));
  });
}

function bytesOf(top: string, name: string): Buffer | undefined {
  const stats = statName(top, name);
  return stats?.isFile() && stats.size <= maxFileBytes ? readFileSync(pathOfName(top, name)) : undefined;
}

async function listUntracked(run: RawGit, repository: Repository, whole: boolean): Promise<string[]> {
  const { prefix } = repository;
  const scope = prefix === "" || (whole && !(await holdsStrangers(repository))) ? "." : `:(literal)${prefix}`;
  const excludes = generatedFolders.map((name) => `--exclude=${name}`);
  const names = entriesOf(await run(["ls-files", "-z", "--others", "--exclude-standard", ...excludes, "--", scope]));
  // A name that ends in a slash is another repository inside this one.
  return names.filter((name) => !name.endsWith("/"));
}

/** In a repository of dotfiles, all else that a person owns is untracked, and none of the project's business. */
async function holdsStrangers({ top }: Repository): Promise<boolean> {
  const { stdout } = await tryGit(top, ["config", "status.showUntrackedFiles"]);
  return top === homedir() || /^(no|false)$/.test(stdout.toString().trim());
}
