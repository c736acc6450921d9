import fs from "node:fs";
import path from "node:path";

/** A folder as it was once, by the full path of each thing in it. */
export type Slate = Map<string, Entry>;

interface Entry {
  stats: fs.Stats;
  /** Of a file that is small enough to keep. */
  content?: Buffer;
  /** A compiler may have cached our edit, and notices only a file that is newer. */
  isEdited?: boolean;
}

const mostKept = { perFile: 2 ** 21, inAll: 2 ** 26 };

export function recordSlate(top: string): Slate {
  const slate: Slate = new Map();
  let room = mostKept.inAll;
  const visit = (file: string): void => {
    const stats = fs.lstatSync(file);
    const isKept = stats.isFile() && stats.size <= Math.min(room, mostKept.perFile);
    if (isKept) room -= stats.size;
    slate.set(file, { stats, content: isKept ? fs.readFileSync(file) : undefined });
    if (stats.isDirectory()) childrenOf(file).forEach(visit);
  };
  visit(top);
  return slate;
}

/**
 * Undoes what was added, changed or removed since. False where it cannot. A folder is put right before what is in it,
 * so nothing is written through a link that a test has left.
 */
export function restoreSlate(slate: Slate): boolean {
  try {
    for (const [file, entry] of slate) {
      const { stats: was, content } = entry;
      const now = fs.lstatSync(file, { throwIfNoEntry: false });
      if (was.isDirectory()) {
        if (!now?.isDirectory() || now.mode !== was.mode) return false;
        const added = childrenOf(file).filter((child) => !slate.has(child) && !isCompilersCache(child));
        for (const child of added) fs.rmSync(child, { recursive: true, force: true });
      } else if (!now || !isSame(was, now)) {
        if (content === undefined) return false;
        entry.stats = replaceFile(file, content, was.mode, entry.isEdited ? nextSecond() : was.mtime);
      }
    }
    return true;
  } catch {
    // A test has taken away our right to read or remove something.
    return false;
  }
}

export function editFile(slate: Slate, file: string, text: string): void {
  const entry = slate.get(file);
  if (entry) entry.isEdited = true;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  replaceFile(file, text, entry?.stats.mode, nextSecond());
}

let lastSecond = 0;

/** Each edit gets a second of its own, since Python tells fresh bytecode from stale by no finer a time. */
function nextSecond(): Date {
  lastSecond = Math.max(lastSecond, Math.ceil(Date.now() / 1000)) + 1;
  return new Date(lastSecond * 1000);
}

function replaceFile(file: string, content: Buffer | string, mode: number | undefined, time: Date): fs.Stats {
  fs.rmSync(file, { recursive: true, force: true });
  fs.writeFileSync(file, content, { flag: "wx", mode });
  fs.utimesSync(file, time, time);
  return fs.lstatSync(file);
}

/** Installed packages hold too many files to look through before every run. */
function childrenOf(folder: string): string[] {
  if (/\/(node_modules|site-packages)$/.test(path.dirname(folder))) return [];
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}

/** These check for themselves what is still good. */
function isCompilersCache(file: string): boolean {
  return path.basename(file) === "__pycache__" || fs.existsSync(path.join(file, ".rustc_info.json"));
}

/** Not by the time of the last change of status, which moves whenever another copy links to the same file. */
function isSame(one: fs.Stats, other: fs.Stats): boolean {
  return (["ino", "size", "mode", "mtimeMs"] as const).every((field) => one[field] === other[field]);
}
