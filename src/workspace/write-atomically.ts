import {
  closeSync,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { despiteRemovals, isAlive, namesIn, removeIfEmpty } from "./lock.js";

/**
 * Replaces a file whole or not at all, through a link if it is one. Of several processes that write at once, the last wins.
 * Without `mode`, an existing file keeps its own.
 */
export function writeAtomically(file: string, content: string | Uint8Array, mode?: number): void {
  const existing = statSync(file, { throwIfNoEntry: false });
  const target = existing ? realpathSync(file) : file;
  const staged = path.join(stagingFolder(target), String(process.pid));
  const keptMode = mode ?? existing?.mode;
  mkdirSync(path.dirname(target), { recursive: true });
  clearStaging(target);
  const descriptor = despiteRemovals(() => {
    mkdirSync(path.dirname(staged), { recursive: true });
    return openSync(staged, "wx", keptMode);
  });
  try {
    writeFileSync(descriptor, content);
    if (keptMode !== undefined) fchmodSync(descriptor, keptMode);
    fsyncSync(descriptor);
    renameSync(staged, target);
  } finally {
    closeSync(descriptor);
    clearStaging(target);
  }
}

export function writeJson(file: string, value: unknown): void {
  writeAtomically(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** Removes what unfinished writes of a file have left beside it, but for those that are still going on. */
export function clearStaging(file: string): void {
  const folder = stagingFolder(file);
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (stats === undefined) return;
  if (!stats.isDirectory()) unlinkSync(folder);
  if (removeIfEmpty(folder)) return;
  for (const name of namesIn(folder)) {
    const pid = Number(name);
    if (pid === process.pid || !isAlive(pid)) rmSync(path.join(folder, name), { force: true });
  }
  removeIfEmpty(folder);
}

/** Holds one file for each writing process. Its name is fixed, so that whatever a kill leaves there can be found. */
function stagingFolder(file: string): string {
  return path.join(path.dirname(file), `.${path.basename(file)}.specproof-tmp`);
}
