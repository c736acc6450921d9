import { lstatSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { isCode, isTestFile } from "../../languages/index.js";
import { listSymbols, type MappedFile } from "../../languages/symbols.js";
import { tryGit } from "../../workspace/git.js";
import { isSecret } from "../../workspace/guarded-paths.js";
import { isBookkeeping } from "../../workspace/list-changes.js";
import { rankFiles, type UnrankedFile } from "./rank-files.js";
import { termsOf } from "./terms-of.js";

/** Past these, a file is ranked by its path alone. */
const maxFileBytes = 512 * 1024;
const maxTotalBytes = 48 * 1024 * 1024;

/** The files of a folder, those nearest to `task` first. Secret files and links are left out. */
export async function mapRepository(folder: string, task: string): Promise<MappedFile[]> {
  const wanted = new Set(termsOf(task));
  const likeliestFirst = (await listFiles(folder))
    .map((file) => ({
      file,
      isTest: isTestFile(file),
      shared: termsOf(file).filter((term) => wanted.has(term)).length,
    }))
    .sort((a, b) => b.shared - a.shared || +a.isTest - +b.isTest);

  let room = maxTotalBytes;
  const files = likeliestFirst.flatMap(({ file, isTest }): UnrankedFile[] => {
    const absolute = path.join(folder, file);
    const stats = lstatSync(absolute, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    const read = isCode(file) && stats.size <= Math.min(maxFileBytes, room);
    if (read) room -= stats.size;
    const text = read ? readFileSync(absolute, "utf8") : "";
    return [{ path: file, bytes: stats.size, isTest, text, symbols: listSymbols(text) }];
  });
  return rankFiles(files, task);
}

const noise = /(?:^|\/)(?:node_modules|\.?venv|__pycache__|\.kittify)\/|[.-]lock(?:\.json|\.yaml)?$|\.min\.js$/;

/** A folder's own files: no secrets, dependencies or bookkeeping, and in a repository nothing that git ignores. */
async function listFiles(folder: string): Promise<string[]> {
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
  return file !== "" && !isBookkeeping(file) && !noise.test(file) && !isSecret(file);
}
