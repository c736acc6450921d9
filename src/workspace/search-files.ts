import path from "node:path";
import { Refusal } from "../formats/diagnostic.js";
import { gitOver, locateRepository } from "./git.js";
import { bookkeeping } from "./project-path.js";
import { generatedFolders } from "./snapshot-tree.js";
import { withScratchFolder } from "./with-scratch-folder.js";

export interface Match {
  file: string;
  line: number;
  /** Where in `text` the first match starts, from 1. */
  column: number;
  text: string;
}

const leftOut = [
  ...bookkeeping.map((folder) => `:(exclude)${folder}`),
  ...generatedFolders.map((folder) => `:(exclude,glob)**/${folder}/**`),
];

/** The matching lines of the unignored text files under a path of `folder`, which is the project or a copy of it. */
export async function searchFiles(root: string, folder: string, pattern: string, under: string): Promise<Match[]> {
  const repository = await locateRepository(root);
  return withScratchFolder(async (scratch) => {
    const run = gitOver(repository, folder, path.join(scratch, "index"));
    const flags = ["--untracked", "--no-recurse-submodules", "--no-color", "--column", "--no-full-name", "-Inz"];
    // Git fails when no line matches, and when the pattern is no expression, as `total(` is not.
    const grep = (syntax: string, text: string): Promise<string> =>
      run(["grep", ...flags, syntax, "-e", text, "--", `:(literal)${under || "."}`, ...leftOut]).catch((thrown) => {
        if (thrown instanceof Refusal && thrown.diagnostics.every(({ code }) => code === "git_failed")) return "";
        throw thrown;
      });
    const output = (await grep("-E", asPosix(pattern))) || (await grep("-F", pattern));
    return [...output.matchAll(/^([^\0]+)\0(\d+)\0(\d+)\0([^\n]*)\n?/gm)].map(
      ([, file = "", line, byte, text = ""]) => ({
        file,
        line: Number(line),
        column: Buffer.from(text).toString("utf8", 0, Number(byte) - 1).length + 1,
        text: text.replace(/\r$/, ""),
      }),
    );
  });
}

/** Not every git is built with Perl's expressions, which are the ones that people and models write. */
function asPosix(pattern: string): string {
  const classes: Record<string, string> = { d: "0-9", s: "[:space:]", w: "[:alnum:]_" };
  const inBrackets = (set: string): string => set.replace(/\\([dsw])/g, (whole, letter) => classes[letter] ?? whole);
  return pattern.replace(/\\.|\[(?:\\.|[^\]\\])+\]|\(\?:/g, (token) => {
    if (token === "(?:") return "(";
    return /^\\[dsw]$/.test(token) ? `[${inBrackets(token)}]` : token.startsWith("[") ? inBrackets(token) : token;
  });
}
