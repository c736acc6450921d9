import { readdirSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { hashOf } from "../formats/hash-of.js";
import { pictureOf } from "../formats/picture.js";
import { cacheFolder } from "./cache-folder.js";
import { readBytes } from "./read-text.js";
import { writeAtomically } from "./write-atomically.js";

const largestBytes = 400 * 1024;
const keptMilliseconds = 14 * 24 * 60 * 60 * 1000;
const swept = new Set<string>();

/**
 * Keeps what a browser test last saw in the cache, and gives the hash by which results refer to it.
 * A test run can send anything, so all but a small picture is dropped.
 */
export function keepView(bytes: Uint8Array): string | undefined {
  if (bytes.length > largestBytes || !pictureOf(bytes)) return undefined;
  const folder = cacheFolder("page-views");
  if (!swept.has(folder)) sweep(folder);
  const id = hashOf(bytes);
  writeAtomically(path.join(folder, id), bytes, 0o600);
  return id;
}

/** Undefined once the cache has let go of it. */
export function findView(id: string): Buffer | undefined {
  return readBytes(cacheFolder("page-views"), id);
}

function sweep(folder: string): void {
  swept.add(folder);
  for (const file of readdirSync(folder).map((name) => path.join(folder, name))) {
    const modified = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (modified < Date.now() - keptMilliseconds) rmSync(file, { force: true });
  }
}
