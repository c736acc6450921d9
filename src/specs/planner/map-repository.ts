import { lstatSync, readFileSync } from "node:fs";
import path from "node:path";
import { estimateTokens } from "../../models/model.js";
import { isTestFile } from "../../proof/is-test-file.js";
import { git } from "../../workspace/git.js";
import { isSecret } from "../../workspace/guarded-paths.js";
import { bookkeeping } from "../../workspace/project-path.js";
import { type CodeSymbol, listSymbols } from "./list-symbols.js";

export interface MappedFile {
  path: string;
  bytes: number;
  isTest: boolean;
  /** Empty unless the file is source code or a test that was read. */
  text: string;
  symbols: CodeSymbol[];
}

export const codeFile = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|c|h|cc|cpp|sh|vue|svelte)$/;
const noise = /(?:^|\/)(?:node_modules|\.venv|__pycache__)\/|[.-]lock(?:\.json|\.yaml)?$|\.min\.js$/;

/** Past these, a file is ranked by its path alone. */
const maxFilesRead = 2000;
const maxBytesRead = 256 * 1024;

/** The unignored files of a checkout, those nearest to `task` first. Secret files and links are left out. */
export async function mapRepository(folder: string, task: string): Promise<MappedFile[]> {
  const listed = await git(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const wanted = wordsOf(task);
  const named = new Set(task.match(/[\w$]+/g));
  const shared = (text: string): number => [...wordsOf(text)].filter((word) => wanted.has(word)).length;
  const byPath = (file: string): number => (task.includes(file) ? 20 : 0) + 2 * shared(file) + +codeFile.test(file);
  const bySymbols = ({ symbols }: MappedFile): number =>
    5 * symbols.filter(({ name }) => named.has(name)).length + shared(symbols.map(({ name }) => name).join(" "));

  const paths = [...new Set(listed.split("\0"))].filter(isShown);
  const files = rank(paths, byPath).flatMap((file, index) => mapFile(folder, file, index < maxFilesRead) ?? []);
  return rank(files, (file) => byPath(file.path) + bySymbols(file));
}

/** The map as a planner reads it: declarations for the nearest files, then bare paths, within `tokens`. */
export function renderMap(files: MappedFile[], tokens: number): string {
  const entries: string[] = [];
  let left = tokens;
  for (const { path, symbols, isTest } of files) {
    const declared = isTest || left < tokens / 3 ? [] : symbols.slice(0, 12);
    const detailed = [path, ...declared.map(({ declaration }) => `  ${declaration}`)].join("\n");
    const entry = estimateTokens(detailed) < left ? detailed : path;
    left -= estimateTokens(`${entry}\n`);
    if (left < 0) break;
    entries.push(entry);
  }
  const rest = files.length - entries.length;
  return [...entries, ...(rest > 0 ? [`(${rest} more files)`] : [])].join("\n");
}

function isShown(file: string): boolean {
  const ours = bookkeeping.some((folder) => file.startsWith(`${folder}/`));
  return file !== "" && !ours && !noise.test(file) && !isSecret(file);
}

function mapFile(folder: string, file: string, read: boolean): MappedFile | undefined {
  const absolute = path.join(folder, file);
  const stats = lstatSync(absolute, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  const text = read && codeFile.test(file) && stats.size <= maxBytesRead ? readFileSync(absolute, "utf8") : "";
  return { path: file, bytes: stats.size, isTest: isTestFile(file), text, symbols: listSymbols(text) };
}

function wordsOf(text: string): Set<string> {
  const words = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/\p{L}{3,}/gu) ?? [];
  return new Set(words.map((word) => word.toLowerCase().replace(/s$/, "")));
}

function rank<Item>(items: Item[], score: (item: Item) => number): Item[] {
  return items
    .map((item) => ({ item, score: score(item) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
