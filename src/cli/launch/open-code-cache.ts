import fs from "node:fs";
import path from "node:path";
import { cacheFolder } from "../../workspace/cache-folder.js";
import { findProject } from "../../workspace/find-project.js";

export interface CodeCache {
  code?: Buffer;
  /** There is no code yet, or it is old enough to be saved again with whatever this run adds. */
  isDue: boolean;
  save(code: Buffer): void;
}

const renewAfterMs = 24 * 60 * 60 * 1000;
const mostKept = 16;

/**
 * Where the compiled code of a bundle is kept, unless no safe place can be had. V8 runs such code on trust, so it is
 * never taken from inside a project, nor from a folder or file that is open to another user.
 */
export function openCodeCache(bundle: string): CodeCache | undefined {
  try {
    const folder = cacheFolder("code");
    if (!isPrivate(fs.statSync(folder)) || findProject({ cwd: folder }) !== folder) return undefined;
    // V8 compares only the source's length. No rebuild, upgrade or edit leaves both of these as they were.
    const { ino, ctimeNs } = fs.statSync(bundle, { bigint: true });
    const name = [path.parse(bundle).name, ino, ctimeNs, process.version, process.arch].join("-");
    const file = path.join(folder, `${name}.v8`);
    return { ...read(file), save: (code) => save(file, code) };
  } catch {
    return undefined;
  }
}

/** Windows has no such modes, and keeps a user's profile private. */
function isPrivate({ uid, mode }: fs.Stats): boolean {
  return process.getuid === undefined || (uid === process.getuid() && (mode & 0o077) === 0);
}

function read(file: string): Omit<CodeCache, "save"> {
  if (!fs.existsSync(file)) return { isDue: true };
  const descriptor = fs.openSync(file, "r");
  try {
    const stats = fs.fstatSync(descriptor);
    if (!isPrivate(stats)) return { isDue: true };
    return { code: fs.readFileSync(descriptor), isDue: Date.now() - stats.mtimeMs > renewAfterMs };
  } finally {
    fs.closeSync(descriptor);
  }
}

function save(file: string, code: Buffer): void {
  const draft = `${file}.${process.pid}`;
  try {
    prune(path.dirname(file));
    // V8 has no checksum, so the file gets its name only once it is whole and on disk.
    fs.writeFileSync(draft, code, { flag: "wx", mode: 0o600, flush: true });
    fs.renameSync(draft, file);
  } catch {
    // A full or read-only disk costs only speed. A draft that is left is pruned in its turn.
  }
}

/** Makes room for one more, at the cost of those saved longest ago. */
function prune(folder: string): void {
  const newestFirst = fs
    .readdirSync(folder)
    .map((name) => path.join(folder, name))
    .map((file) => ({ file, savedAt: fs.statSync(file).mtimeMs }))
    .sort((a, b) => b.savedAt - a.savedAt);
  for (const { file } of newestFirst.slice(mostKept - 1)) fs.rmSync(file, { force: true });
}
