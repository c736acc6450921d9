import { lstatSync, readFileSync } from "node:fs";
import path from "node:path";
import { isTestFile } from "../../../proof/is-test-file.js";
import { listFiles } from "./list-files.js";
import { type CodeSymbol, listSymbols } from "./list-symbols.js";
import { rankFiles, type UnrankedFile } from "./rank-files.js";
import { termsOf } from "./terms-of.js";

export interface MappedFile {
  path: string;
  bytes: number;
  isTest: boolean;
  /** Empty unless the file is source code or a test that was read. */
  text: string;
  symbols: CodeSymbol[];
  /** Whether it is source code so close to the request that its text is worth showing. */
  relevant: boolean;
}

export const codeFile = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|c|h|cc|cpp|sh|vue|svelte)$/;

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
    const read = codeFile.test(file) && stats.size <= Math.min(maxFileBytes, room);
    if (read) room -= stats.size;
    const text = read ? readFileSync(absolute, "utf8") : "";
    return [{ path: file, bytes: stats.size, isTest, text, symbols: listSymbols(text) }];
  });
  return rankFiles(files, task);
}
