import fs from "node:fs";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { errorCode } from "./project-path.js";

export interface Mirror {
  /** The tops of the user's checkout and of the copy. */
  from: string;
  to: string;
  /** Files are copied here once and hard-linked from here: cheap, and a write never reaches the user's own. */
  store?: string;
  isVirtualenv?: boolean;
}

/** Caches hold results for the user's files, not for the copy's. */
const leftOut = /(^|\/)(\.git|__pycache__|node_modules\/\.(cache|vite|vite-temp))$|\.tsbuildinfo$/;

/** Where a virtualenv spells out its own place, or that of an editable install. */
const namesItsPlace = /\/bin\/[^/]+$|\.(pth|egg-link)$|\/(__editable__|_editable_)[^/]*\.py$/;

/** pnpm writes these as scripts, with a NODE_PATH that leads to the user's workspace packages. */
const launchers = /(^|\/)node_modules\/\.bin\/[^/]+$/;

/** Reproduces a file or folder in the copy, with whatever pointed into the user's checkout pointing into the copy. */
export async function mirrorPath(file: string, mirror: Mirror): Promise<void> {
  // This one link is followed: a node_modules that is shared by a link must not be shared with the copy.
  const stats = fs.statSync(path.join(mirror.from, file), { throwIfNoEntry: false });
  if (stats === undefined || !makeFolders(mirror.to, path.dirname(file))) return;
  await mirrorEntry(file, stats, mirror);
}

/** The same for one file, or for a link as a link. False if the copy has something else there. */
export async function mirrorLeaf(file: string, mirror: Mirror): Promise<boolean> {
  const statsIn = (top: string) => fs.lstatSync(path.join(top, file), { throwIfNoEntry: false });
  const stats = statsIn(mirror.from);
  if (stats === undefined || !makeFolders(mirror.to, path.dirname(file)) || statsIn(mirror.to)) return false;
  await mirrorEntry(file, stats, mirror);
  return statsIn(mirror.to) !== undefined;
}

/** Gives the copy a file with this text, unless it has something there. */
export function placeText(file: string, text: string, { to }: Mirror): void {
  const target = path.join(to, file);
  if (makeFolders(to, path.dirname(file)) && !fs.lstatSync(target, { throwIfNoEntry: false }))
    fs.writeFileSync(target, text);
}

/** False when a link or a file of the tree is in the way: writing through it could leave the copy. */
function makeFolders(top: string, folder: string): boolean {
  if (folder === ".") return true;
  if (!makeFolders(top, path.dirname(folder))) return false;
  const existing = fs.lstatSync(path.join(top, folder), { throwIfNoEntry: false });
  if (existing === undefined) fs.mkdirSync(path.join(top, folder));
  return existing?.isDirectory() ?? true;
}

/** This runs for each of tens of thousands of files, so in a folder that `isNew` it does not look for what is there. */
async function mirrorEntry(file: string, kind: fs.Dirent | fs.Stats, mirror: Mirror, isNew = false): Promise<void> {
  // A package's bytecode fits its source wherever that lies, and compiling it all again takes seconds.
  if (leftOut.test(file) && !(mirror.isVirtualenv && /site-packages\/.+\/__pycache__$/.test(file))) return;
  const source = `${mirror.from}/${file}`;
  const target = `${mirror.to}/${file}`;
  const existing = isNew ? undefined : fs.lstatSync(target, { throwIfNoEntry: false });
  if (kind.isDirectory()) {
    if (existing === undefined) fs.mkdirSync(target);
    else if (!existing.isDirectory()) return;
    for (const entry of await readdir(source, { withFileTypes: true })) {
      await mirrorEntry(`${file}/${entry.name}`, entry, mirror, existing === undefined);
    }
  } else if (existing === undefined && kind.isSymbolicLink()) {
    const pointee = path.resolve(path.dirname(source), fs.readlinkSync(source));
    const inside = `${pointee}/`.startsWith(`${mirror.from}/`);
    fs.symlinkSync(inside ? path.relative(path.dirname(source), pointee) || "." : pointee, target);
  } else if (existing === undefined && kind.isFile()) {
    const hasPaths = mirror.isVirtualenv ? namesItsPlace.test(file) : launchers.test(file);
    if (hasPaths && relocate(source, target, mirror)) return;
    if (mirror.store === undefined) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
    else linkThroughStore(source, `${mirror.store}/${file}`, target);
  }
}

function relocate(source: string, target: string, { from, to }: Mirror): boolean {
  const { size, mode } = fs.statSync(source);
  const bytes = size < 2 ** 20 ? fs.readFileSync(source) : undefined;
  if (bytes === undefined || bytes.includes(0) || !bytes.includes(from)) return false;
  const [first = "", ...rest] = bytes.toString().split(from);
  // A sibling such as /work/app-data only starts like /work/app.
  const text = first + rest.map((after) => (/^[\w.-]/.test(after) ? from : to) + after).join("");
  fs.writeFileSync(target, text, { mode });
  return true;
}

/** The stored file is renewed when it differs from the user's, whether they changed theirs or a test changed ours. */
function linkThroughStore(source: string, stored: string, target: string): void {
  const { size, mode, atimeMs, mtimeMs } = fs.statSync(source);
  try {
    const kept = fs.lstatSync(stored, { throwIfNoEntry: false });
    const fresh = kept?.size === size && kept.mode === mode && Math.abs(kept.mtimeMs - mtimeMs) < 1;
    if (!fresh) {
      const staged = `${stored}.${process.pid}.tmp`;
      fs.mkdirSync(path.dirname(stored), { recursive: true });
      fs.copyFileSync(source, staged, fs.constants.COPYFILE_FICLONE);
      fs.utimesSync(staged, atimeMs / 1000, mtimeMs / 1000);
      fs.renameSync(staged, stored);
    }
    fs.linkSync(stored, target);
  } catch (thrown) {
    // The store only saves time. It cannot serve another disk, or a path that has turned from file to folder.
    if (errorCode(thrown) === undefined) throw thrown;
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  }
}
