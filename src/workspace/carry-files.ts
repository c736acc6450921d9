import { existsSync, lutimesSync, readdirSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import { readSettings } from "../formats/settings/read-settings.js";
import { projectCacheFolder } from "./cache-folder.js";
import { entriesOf, git, gitOver, locateRepository, type Repository, resolveCommit } from "./git.js";
import { ignoredByBase, listNeededFiles } from "./list-needed-files.js";
import { type Mirror, mirrorLeaf, mirrorPath, placeText } from "./mirror-path.js";
import { pathInside, relativePath } from "./project-path.js";
import { readTextIfPresent } from "./read-text.js";
import { virtualenvsIn } from "./virtualenv.js";
import { withScratchFolder } from "./with-scratch-folder.js";

const settingsFile = "specproof.yaml";

/** Older than any source, so that a build which goes by dates makes a carried file again. */
const longAgo = new Date("2000-01-01");

/** For an ignored file, by its full path, what a copy gets in its place: other text, or nothing. */
export type Disguise = (file: string) => { text: string | undefined } | undefined;

interface Cargo {
  root: string;
  repository: Repository;
  copyTop: string;
  /** The copy's files, as `git ls-files --stage` or `git ls-tree -r` lists them. */
  entries: string[];
  /** Whose .gitignore files say what may be carried unasked. Without it, nothing is. */
  base?: string;
  /** What the copy holds, if that is not the base. */
  tree?: string;
  carry: string[];
  disguise?: Disguise;
  /** Whether to take what the user has installed: all of it, or by its folder. */
  dependencies: boolean | ((folder: string) => boolean);
}

/** Adds what a checkout lacks: ignored files, submodules and installed dependencies. */
export async function carryFiles(cargo: Cargo): Promise<void> {
  const { root, repository, copyTop, entries, base, carry, dependencies } = cargo;
  const { top } = repository;
  const tracked = entries.map(fileOf);
  const plain: Mirror = { from: top, to: copyTop };
  const listed = await findListed(repository, root, carry);
  const [listedLately, needed] =
    base === undefined
      ? [[], []]
      : await Promise.all([
          findListed(repository, root, uncommittedCarry(root, carry)).then((files) =>
            ignoredByBase(repository, base, files),
          ),
          listNeededFiles(repository, { base, tree: cargo.tree ?? base, tracked }),
        ]);
  const isDisguised = (file: string): boolean => {
    const shown = cargo.disguise?.(path.join(top, file));
    if (shown?.text !== undefined) placeText(file, shown.text, plain);
    return shown !== undefined;
  };
  for (const file of [...listed, ...listedLately]) if (!isDisguised(file)) await mirrorPath(file, plain);
  for (const file of needed)
    if (!isDisguised(file) && (await mirrorLeaf(file, plain))) lutimesSync(path.join(copyTop, file), longAgo, longAgo);
  for (const entry of entries) if (entry.startsWith("160000")) await checkOutSubmodule(entry, cargo);
  if (dependencies) await carryDependencies(cargo, tracked);
}

const fileOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);

/** What the working tree lists beyond the base. Whoever reads the settings as a whole reports their faults. */
function uncommittedCarry(root: string, committed: readonly string[]): string[] {
  const text = readTextIfPresent(root, settingsFile);
  const listed = text === undefined ? [] : (readSettings(text, settingsFile).value?.carry ?? []);
  return listed.filter((entry) => !committed.includes(entry));
}

async function findListed({ prefix }: Repository, root: string, carry: string[]): Promise<string[]> {
  const paths = carry.map((entry) => relativePath(root, entry));
  const outside = paths.find((file) => file === "" || file.split("/")[0] === "..");
  if (outside !== undefined) {
    const details = { file: settingsFile, fix: "list only files and folders inside the project" };
    throw new Refusal(error("path_outside_project", `carry cannot take "${outside || "."}"`, details));
  }
  if (paths.length === 0) return [];
  // Only untracked files: a tracked one must be as the tree has it, or be absent if the tree lacks it.
  const patterns = paths.flatMap((file) => [`:(glob)${file}`, `:(glob)${file}/**`]);
  return entriesOf(await git(root, ["ls-files", "-z", "--others", "--", ...patterns])).map((file) => prefix + file);
}

/**
 * The submodule at the commit that the tree records, whatever the user's holds now. It gets no .git, whose settings
 * a test could write and our own git would then obey.
 */
async function checkOutSubmodule(entry: string, { repository, copyTop, base, dependencies }: Cargo): Promise<void> {
  const file = fileOf(entry);
  const commit = /\b[\da-f]{40,}\b/.exec(entry)?.[0] ?? "";
  const [root, target] = [path.join(repository.top, file), path.join(copyTop, file)];
  if (!existsSync(path.join(root, ".git")) || pathInside(copyTop, file) !== file || !existsSync(target)) return;
  if ((await resolveCommit(root, commit)) === undefined) {
    const message = `the submodule ${file} lacks the commit ${commit.slice(0, 12)}, which the project records for it`;
    throw new Refusal(error("submodule_missing", message, { file, fix: `in ${file}, run git fetch origin ${commit}` }));
  }
  const inner = await locateRepository(root);
  const entries = await withScratchFolder(async (scratch) => {
    const run = gitOver(inner, target, path.join(scratch, "index"));
    await run(["read-tree", commit]);
    if (readdirSync(target).length === 0) await run(["checkout-index", "--all"]);
    return entriesOf(await run(["ls-files", "-z", "--stage"]));
  });
  const rules = base === undefined ? undefined : commit;
  await carryFiles({
    root,
    repository: inner,
    copyTop: target,
    entries,
    base: rules,
    carry: [],
    dependencies: dependencies !== false,
  });
}

async function carryDependencies(
  { root, repository, copyTop, dependencies }: Cargo,
  tracked: readonly string[],
): Promise<void> {
  const { top, prefix } = repository;
  const manifests = tracked.filter((file) =>
    /(^|\/)(package\.json|pyproject\.toml|requirements[^/]*\.txt|manage\.py)$/.test(file),
  );
  const homes = new Set([".", path.join(prefix, ".").replace(/\/$/, ""), ...manifests.map(path.dirname)]);
  const mirror = { from: top, to: copyTop, store: projectCacheFolder(root, "dependencies") };
  for (const home of homes) {
    for (const name of ["node_modules", ...virtualenvsIn(path.join(top, home))]) {
      const folder = path.join(home, name);
      if (typeof dependencies === "boolean" || dependencies(folder))
        await mirrorPath(folder, { ...mirror, isVirtualenv: name !== "node_modules" });
    }
  }
}
