import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { commitFiles } from "../../workspace/empty-project.js";
import { withFileLock } from "../../workspace/lock.js";
import { packageFile } from "../../workspace/package-file.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { Scaffold } from "./build-record.js";

export function guessScaffold(request: string): Scaffold {
  if (/\b(?:node|javascript|typescript|npm)\b|\.[cm]?[jt]s\b/i.test(request)) return "node";
  return /\b(?:python3?|pytest|unittest|pip|django|flask|fastapi)\b|\.py\b|\w_[a-z]+\(/i.test(request)
    ? "python"
    : "node";
}

/** Writes a project with one passing test and commits those files alone. Called again after a kill, it finishes. */
export async function scaffoldProject(root: string, scaffold: Scaffold): Promise<void> {
  const source = packageFile(`assets/scaffolds/${scaffold}`);
  const files = readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(path.join(source, name)).isFile())
    .map((name) => {
      // npm leaves any .gitignore out of a package.
      const file = name === "gitignore" ? ".gitignore" : name;
      const wanted = readFileSync(path.join(source, name), "utf8");
      if (!existsSync(path.join(root, file))) writeAtomically(path.join(root, file), wanted);
      else if (file === ".gitignore") withFileLock(root, () => addLines(path.join(root, file), wanted));
      return file;
    });
  await commitFiles(root, files, `Start a ${scaffold === "node" ? "Node" : "Python"} project`);
}

function addLines(file: string, lines: string): void {
  const text = readFileSync(file, "utf8");
  const present = new Set(text.split("\n").map((line) => line.trim()));
  const missing = lines.split("\n").filter((line) => line !== "" && !present.has(line));
  if (missing.length === 0) return;
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  writeAtomically(file, `${text}${/[^\n]$/.test(text) ? ending : ""}${missing.join(ending)}${ending}`);
}
