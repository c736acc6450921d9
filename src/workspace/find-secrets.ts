import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { entriesOf, tryGit } from "./git.js";
import { isSecret } from "./guarded-paths.js";
import { folderFiles } from "./project-files.js";

/** A shorter line, such as a lone brace, is no secret and is everywhere. */
const shortestLine = 8;
const largestFile = 64 * 1024;

/** The secret files below a folder, by their full paths. */
export async function listSecretFiles(folder: string): Promise<string[]> {
  const list = (...flags: string[]) => tryGit(folder, ["ls-files", "-z", "--others", "--exclude-standard", ...flags]);
  const answers = await Promise.all([list("--cached"), list("--ignored", "--directory")]).catch(() => []);
  const inGit = answers.flatMap(({ stdout }) => entriesOf(stdout.toString()));
  return [...new Set([...inGit, ...folderFiles(folder).paths])]
    .filter(isSecret)
    .map((file) => path.join(folder, file))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Gives what takes the lines of a checkout's secret files out of some output. Git may track one, and then a copy has it. */
export async function prepareRedaction(top: string): Promise<(output: string) => string> {
  const tracked = entriesOf((await tryGit(top, ["ls-files", "-z"])).stdout.toString());
  const lines = tracked
    .filter(isSecret)
    .map((file) => path.join(top, file))
    .filter((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size <= largestFile;
    })
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .map((line) => line.trim())
    .filter((line) => line.length >= shortestLine);
  return (output) => lines.reduce((text, line) => text.replaceAll(line, "(a secret)"), output);
}
