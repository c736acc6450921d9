import fs from "node:fs";
import path from "node:path";
import { entriesOf, git, gitOver, type Repository, tryGit } from "./git.js";
import { isProtected, isSecret } from "./guarded-paths.js";
import { bookkeeping, errorCode } from "./project-path.js";
import { withScratchFolder } from "./with-scratch-folder.js";

/** Each limit binds one ignored file or folder as a whole, since half of a fixture folder is worse than none. */
const maxEach = { files: 2000, bytes: 50 * 2 ** 20 };
const maxInAll = { files: 10_000, bytes: 200 * 2 ** 20 };

/** Dependencies come another way. The rest is what tools and editors leave behind. */
const leftovers = new Set([
  ...["node_modules", "__pycache__", ".git", ".tox", ".nox", ".hypothesis", ".nyc_output", "coverage", "htmlcov"],
  ...[".coverage", ".idea", ".vscode", ".DS_Store", ".direnv", ".turbo", ".gradle", ".terraform", ...bookkeeping],
]);
const leftoverName = /^\..*cache$|\.(pyc|swp|orig|tsbuildinfo)$|~$/;
const outputFolders = new Set(["dist", "build", "_build", "out", "target", "obj", ".next", ".output", "_site"]);

/** Wider than `isSecret`, because an ignored file with such a name was most likely ignored for that reason. */
const secretName = /secret|credential|passw|api[-_]?key|service[-_]?account|(^|[._-])token([._-]|$)|^\.dev\.vars/i;
/** Git lists such a folder's files one by one, where it tracks a `.gitkeep` or an example there. */
const secretFolder = /(^|\/)(\.?secrets|\.?credentials|\.envs)\//i;
const script = /\.[cm]?[jt]sx?$/;
const compiledFrom = /\.(proto|graphql|gql|pyx|c|cc|cpp|rs|y|peg|pegjs|peggy|jison|g4|po|scss|coffee)$/;

/** Whether an untracked file or folder is named as those are that hold secrets. */
export function mayBeSecret(file: string): boolean {
  return (
    isSecret(file) || isSecret(`${file}/`) || secretFolder.test(file) || secretName.test(path.posix.basename(file))
  );
}

interface Group {
  files: string[];
  bytes: number;
}

/**
 * The ignored files of the checkout that the code of `tree` may need, relative to the top. Nothing says which those
 * are, so it is all that the base ignores, less secrets, leftovers, build output and whatever is too large.
 */
export async function listNeededFiles(
  repository: Repository,
  { base, tree, tracked }: { base: string; tree: string; tracked: readonly string[] },
): Promise<string[]> {
  const { top } = repository;
  const ignored = await git(top, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const isCompiled = compiledScriptTest(tracked);
  const groups = outermost(entriesOf(ignored))
    .flatMap((entry) => measure(top, entry) ?? [])
    .filter(({ files }) => 2 * files.filter(isCompiled).length < Math.max(files.filter(isScript).length, 1))
    .sort((a, b) => a.bytes - b.bytes);
  const room = { ...maxInAll };
  const fitting = groups.flatMap(({ files, bytes }) => {
    if (files.length > room.files || bytes > room.bytes) return [];
    room.files -= files.length;
    room.bytes -= bytes;
    return files;
  });
  return dropOutdated(top, await ignoredByBase(repository, base, fitting), { base, tree });
}

/** Git lists a folder that holds only ignored files, and then those files too. */
function outermost(entries: readonly string[]): string[] {
  let folder: string | undefined;
  return entries.filter((entry) => {
    if (folder !== undefined && entry.startsWith(folder)) return false;
    folder = entry.endsWith("/") ? entry : undefined;
    return true;
  });
}

/** The files of one ignored entry, or nothing once they pass the limit. A link is one file, and is not followed. */
function measure(top: string, entry: string): Group | undefined {
  const group: Group = { files: [], bytes: 0 };
  const pending = [entry.replace(/\/$/, "")];
  for (const file of pending) {
    const name = path.posix.basename(file);
    if (leftovers.has(name) || leftoverName.test(name) || isProtected(file)) continue;
    if (mayBeSecret(file)) continue;
    try {
      const stats = fs.lstatSync(path.join(top, file));
      if (outputFolders.has(name) && !stats.isFile()) continue;
      if (stats.isSymbolicLink() && fs.existsSync(path.join(top, file, "pyvenv.cfg"))) continue;
      if (stats.isDirectory()) {
        const names = fs.readdirSync(path.join(top, file));
        if (names.some((one) => [".git", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"].includes(one))) continue;
        for (const one of names) pending.push(`${file}/${one}`);
      } else if (stats.isSymbolicLink() || stats.isFile()) {
        if (stats.isFile()) fs.accessSync(path.join(top, file), fs.constants.R_OK);
        group.files.push(file);
        group.bytes += stats.size;
      }
    } catch (thrown) {
      // What cannot be read, such as a database's volume, no test reads either.
      if (errorCode(thrown) === undefined) throw thrown;
    }
    if (pending.length > maxEach.files || group.bytes > maxEach.bytes) return undefined;
  }
  return group;
}

const isScript = (file: string): boolean => /\.[cm]?js$|\.d\.[cm]?ts$/.test(file);

/** Whether a script is the twin of a tracked one: `a.js` beside `a.ts`, or `esm/a.js` for `src/a.ts` or `a.ts`. */
function compiledScriptTest(tracked: readonly string[]): (file: string) => boolean {
  const places = (file: string): string[] => {
    const parts = file
      .replace(script, "")
      .replace(/\.(d|min)$/, "")
      .split("/");
    return [parts, ...parts.slice(0, -1).map((_, index) => parts.toSpliced(index, 1))].map((one) => one.join("/"));
  };
  const sources = new Set(
    tracked
      .filter((file) => script.test(file) && !/\.d\.[cm]?ts$/.test(file))
      .map((file) => file.replace(script, ""))
      .flatMap((stem) => [stem, stem.replace(/(^|\/)(src|source)\//, "$1")]),
  );
  return (file) => isScript(file) && places(file).some((place) => sources.has(place));
}

/** Those that the base's own .gitignore files name. A change can write the working tree's, and .git/info/exclude. */
export async function ignoredByBase(repository: Repository, base: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  return withScratchFolder(async (scratch) => {
    const folder = path.join(scratch, "rules");
    await git(scratch, ["init", "--quiet", "--template=", folder]);
    const run = gitOver({ ...repository, prefix: "" }, folder, path.join(scratch, "index"));
    await run(["read-tree", base]);
    const rules = entriesOf(await run(["ls-files", "-z", "--", ":(glob)**/.gitignore"]));
    await run(["checkout-index", "-z", "--stdin"], rules);
    const ask = ["-c", "core.excludesFile=/dev/null", "check-ignore", "--no-index", "-z", "--stdin"];
    // The leading dot keeps a name that starts with a colon from being read as a pathspec's magic.
    const { stdout } = await tryGit(folder, ask, { input: files.map((file) => `./${file}\0`).join("") });
    return entriesOf(stdout.toString()).map((file) => file.slice(2));
  });
}

/** Leaves out `api_pb2.py` where the tree edits `api.proto`, unless it was generated again from that very edit. */
async function dropOutdated(top: string, files: string[], { base, tree }: { base: string; tree: string }) {
  if (files.length === 0 || base === tree) return files;
  const changed = await git(top, ["diff-tree", "-r", "-z", "--name-only", base, tree, "--"]);
  const sources = entriesOf(changed).filter((file) => compiledFrom.test(file));
  if (sources.length === 0) return files;
  const compare = ["diff", "-z", "--name-only", "--no-renames", "--no-relative", tree, "--"];
  const unlike = new Set(entriesOf(await git(top, compare)));
  const modifiedAt = (file: string) => fs.lstatSync(path.join(top, file), { throwIfNoEntry: false })?.mtimeMs;
  const stemOf = (file: string) => path.posix.basename(file).replace(/(_pb2?(_grpc)?|_gen(erated)?)?\..*/, "");
  const editedAt = new Map<string, number>();
  for (const source of sources) {
    const at = (unlike.has(source) ? undefined : modifiedAt(source)) ?? Number.POSITIVE_INFINITY;
    editedAt.set(stemOf(source), Math.max(at, editedAt.get(stemOf(source)) ?? 0));
  }
  return files.filter((file) => (modifiedAt(file) ?? 0) >= (editedAt.get(stemOf(file)) ?? 0));
}
