import path from "node:path";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { git } from "../workspace/git.js";
import { entriesOf } from "../workspace/locate-repository.js";
import { generatedFolders } from "../workspace/snapshot-tree.js";
import type { Failure } from "./judgement.js";

const maxNamed = 5;
const isMissing = /cannot find|could not resolve|failed to (load|resolve)|no module named|no such file|ENOENT/i;

/** Explains "it works on my machine": a file that a failure misses is there, but git ignores it. */
export async function nameIgnoredFiles(root: string, failures: readonly Failure[]): Promise<Diagnostic[]> {
  const lines = failures.flatMap(({ output }) => output.split("\n")).filter((line) => isMissing.test(line));
  if (lines.length === 0) return [];
  const words = new Set(lines.flatMap((line) => line.split(/[^\p{L}\p{N}_-]+/u)));
  const ignored = await git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const fix = "take it out of .gitignore; if it is generated, list it under carry in specproof.yaml, and commit that";
  return entriesOf(ignored)
    .filter((file) => words.has(path.posix.parse(file).name) && !generatedFolders.includes(path.posix.basename(file)))
    .slice(0, maxNamed)
    .map((file) => warning("ignored_file", "git ignores this, so the tests ran without it", { file, fix }));
}
