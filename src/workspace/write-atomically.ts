import {
  closeSync,
  fchmodSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";

/** Where a write is staged. The name is fixed, so that whatever a kill leaves there can be found and replaced. */
export function stagingPath(file: string): string {
  return path.join(path.dirname(file), `.${path.basename(file)}.specproof-tmp`);
}

/** Replaces a file whole or not at all, through a link if it is one. Without `mode`, an existing file keeps its own. */
export function writeAtomically(file: string, content: string | Uint8Array, mode?: number): void {
  const existing = statSync(file, { throwIfNoEntry: false });
  const target = existing ? realpathSync(file) : file;
  const staged = stagingPath(target);
  const keptMode = mode ?? existing?.mode;
  mkdirSync(path.dirname(target), { recursive: true });
  rmSync(staged, { force: true });
  const descriptor = openSync(staged, "wx", keptMode);
  try {
    writeFileSync(descriptor, content);
    if (keptMode !== undefined) fchmodSync(descriptor, keptMode);
    fsyncSync(descriptor);
    renameSync(staged, target);
  } catch (thrown) {
    rmSync(staged, { force: true });
    throw thrown;
  } finally {
    closeSync(descriptor);
  }
}

export function writeJson(file: string, value: unknown): void {
  writeAtomically(file, `${JSON.stringify(value, null, 2)}\n`);
}
