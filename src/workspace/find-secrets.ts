import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { entriesOf, git, locateRepository } from "./git.js";
import { isSecret } from "./guarded-paths.js";

/** A shorter line, such as a lone brace, is no secret and is everywhere. */
const shortestLine = 8;
const largestFile = 64 * 1024;

export interface Secrets {
  /** The secret files of the user's checkout and home, by their full paths. */
  files: string[];
  /** Takes their lines out of some output. It is for those that git tracks, which a copy has too. */
  redact(output: string): string;
}

export async function findSecrets(root: string): Promise<Secrets> {
  const { top } = await locateRepository(root);
  const list = async (...flags: string[]): Promise<string[]> =>
    entriesOf(await git(top, ["ls-files", "-z", "--others", "--exclude-standard", ...flags]));
  const inProject = (await Promise.all([list("--cached"), list("--ignored", "--directory")])).flat();
  const inHome = existsSync(homedir()) ? readdirSync(homedir()) : [];
  const files = [
    ...inProject.filter(isSecret).map((file) => path.join(top, file)),
    ...inHome.filter(isSecret).map((file) => path.join(homedir(), file)),
  ].filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  const lines = files
    .filter((file) => statSync(file).size <= largestFile)
    .flatMap((file) => readFileSync(file, "utf8").split("\n"))
    .map((line) => line.trim())
    .filter((line) => line.length >= shortestLine);
  return { files, redact: (output) => lines.reduce((text, line) => text.replaceAll(line, "(a secret)"), output) };
}
