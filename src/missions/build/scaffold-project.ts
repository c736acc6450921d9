import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { git, tryGit } from "../../workspace/git.js";
import { packageFile } from "../../workspace/package-file.js";
import { bookkeeping } from "../../workspace/project-path.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { Scaffold } from "./build-record.js";

const incidental = new Set([...bookkeeping, ".git", ".DS_Store", ".idea", ".vscode", "specproof.yaml"]);

export function isEmptyProject(root: string): boolean {
  return readdirSync(root).every((name) => incidental.has(name));
}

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
      if (!existsSync(path.join(root, file)))
        writeAtomically(path.join(root, file), readFileSync(path.join(source, name)));
      return file;
    });
  if (!(await tryGit(root, ["rev-parse", "--git-dir"])).ok) await git(root, ["init", "--quiet"]);
  await git(root, ["add", "--force", "--", ...files]);
  if ((await git(root, ["status", "--porcelain", "--", ...files])) === "") return;
  const known = (await tryGit(root, ["var", "GIT_AUTHOR_IDENT"])).ok;
  const identity = known ? [] : ["-c", "user.name=specproof", "-c", "user.email=specproof@localhost"];
  const message = `Start a ${scaffold === "node" ? "Node" : "Python"} project`;
  await git(root, [...identity, "commit", "--quiet", "--message", message, "--", ...files]);
}
