import { readdirSync } from "node:fs";
import path from "node:path";
import { tryGit } from "../../../workspace/git.js";
import { isSecret } from "../../../workspace/guarded-paths.js";
import { bookkeeping } from "../../../workspace/project-path.js";

const noise = /(?:^|\/)(?:node_modules|\.?venv|__pycache__|\.kittify)\/|[.-]lock(?:\.json|\.yaml)?$|\.min\.js$/;

/** A folder's own files: no secrets, dependencies or bookkeeping, and in a repository nothing that git ignores. */
export async function listFiles(folder: string): Promise<string[]> {
  const { ok, stdout } = await tryGit(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return (ok ? [...new Set(stdout.toString().split("\0"))] : walk(folder, "")).filter(isShown);
}

function walk(root: string, folder: string): string[] {
  return readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const file = `${folder}${entry.name}`;
    if (!entry.isDirectory()) return file;
    return entry.name.startsWith(".") || !isShown(`${file}/`) ? [] : walk(root, `${file}/`);
  });
}

function isShown(file: string): boolean {
  const ours = bookkeeping.some((folder) => file.startsWith(`${folder}/`));
  return file !== "" && !ours && !noise.test(file) && !isSecret(file);
}
