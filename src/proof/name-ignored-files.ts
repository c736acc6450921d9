import path from "node:path";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { entriesOf, git, locateRepository } from "../workspace/git.js";
import { listTree } from "../workspace/list-changes.js";
import { listNeededFiles } from "../workspace/list-needed-files.js";
import { generatedFolders } from "../workspace/snapshot-tree.js";
import type { Failure } from "./judgement.js";

const maxNamed = 5;
const isMissing = /cannot find|could not resolve|failed to (load|resolve)|no module named|no such file|ENOENT/i;

/** Explains "it works on my machine": a file that a failure misses is there, but git ignores it. */
export async function nameIgnoredFiles(
  root: string,
  base: string,
  failures: readonly Pick<Failure, "output">[],
): Promise<Diagnostic[]> {
  const lines = failures.flatMap(({ output }) => output.split("\n")).filter((line) => isMissing.test(line));
  if (lines.length === 0) return [];
  const words = new Set(lines.flatMap((line) => line.split(/[^\p{L}\p{N}_-]+/u)));
  const ignored = await git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const fix =
    "if it is source, take it out of .gitignore; else commit its line there, and list it under carry in specproof.yaml";
  const named = entriesOf(ignored).filter(
    (file) => words.has(path.posix.parse(file).name) && !generatedFolders.includes(path.posix.basename(file)),
  );
  if (named.length === 0) return [];
  const carried = await listNeededFiles(await locateRepository(root), {
    base,
    tree: base,
    tracked: await listTree(root, base),
  });
  const isCarried = (entry: string) => carried.some((file) => `/${file}`.includes(`/${entry}`));
  return named
    .filter((entry) => !isCarried(entry))
    .slice(0, maxNamed)
    .map((file) => warning("ignored_file", "git ignores this, so the tests ran without it", { file, fix }));
}
