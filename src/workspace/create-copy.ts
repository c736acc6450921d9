import { copyFileSync, existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { carryFiles, type Disguise } from "./carry-files.js";
import { entriesOf, git, gitOver, locateRepository, type Repository, resolveCommit } from "./git.js";
import { createScratchFolder, removeFolder } from "./with-scratch-folder.js";

interface CopyOptions {
  tree: string;
  /** The copy's HEAD, for tests that ask git. */
  commit?: string;
  /** Where the checkout goes, replacing what is there. Without it, the copy does not outlive this process for long. */
  folder?: string;
  /** Ignored files that tests need: project-relative paths or globs. */
  carry?: string[];
  disguise?: Disguise;
  /** With this, the copy gets the ignored files that its code may need, so far as this revision ignores them. */
  base?: string;
  /** Whether it gets what the user has installed: all of it, or by its folder. */
  dependencies?: boolean | ((folder: string) => boolean);
}

interface Copy {
  /** The project in the copy. It is below the checkout's top when the user's project is. */
  folder: string;
  remove(): Promise<void>;
}

/** Checks a tree out away from the user's files. Their repository lends its objects and is not written to. */
export async function createCopy(root: string, options: CopyOptions): Promise<Copy> {
  const { tree, commit, base, carry = [], disguise, dependencies = true } = options;
  const repository = await locateRepository(root);
  const top = options.folder === undefined ? await createScratchFolder() : await emptyFolder(options.folder);
  const folder = path.resolve(top, repository.prefix);
  const remove = () => removeFolder(top);
  try {
    await initRepository(repository, top, commit);
    const run = gitOver({ ...repository, prefix: "" }, top, path.join(top, ".git", "index"));
    await run(["read-tree", tree]);
    await run(["checkout-index", "--all", "--index"]);
    mkdirSync(folder, { recursive: true });
    const entries = entriesOf(await run(["ls-files", "-z", "--stage"]));
    await carryFiles({ root, repository, copyTop: top, entries, base, tree, carry, disguise, dependencies });
  } catch (thrown) {
    await remove();
    throw thrown;
  }
  return { folder, remove };
}

async function emptyFolder(folder: string): Promise<string> {
  await removeFolder(folder);
  mkdirSync(folder, { recursive: true });
  return realpathSync(folder);
}

async function initRepository(source: Repository, top: string, commit: string | undefined): Promise<void> {
  const [head, tags] = await Promise.all([
    commit && resolveCommit(source.top, commit),
    git(source.top, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]),
    git(top, ["init", "--quiet", "--template=", `--object-format=${source.objectFormat}`]),
  ]);
  const inGit = (file: string) => path.join(top, ".git", file);
  writeFileSync(inGit("objects/info/alternates"), `${path.join(source.commonDir, "objects")}\n`);
  const shallow = path.join(source.commonDir, "shallow");
  if (existsSync(shallow)) copyFileSync(shallow, inGit("shallow"));
  // Builds often take their version from `git describe`.
  if (tags !== "") writeFileSync(inGit("packed-refs"), `${tags}\n`);
  if (head) await git(top, ["-c", "core.hooksPath=/dev/null", "update-ref", "--no-deref", "HEAD", head]);
}
