import { readdirSync, statSync } from "node:fs";
import path from "node:path";

/** Project-relative and sorted. A folder that is not there holds none. */
export function listJsonFiles(root: string, folder: string): string[] {
  const absolute = path.join(root, folder);
  if (!statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(absolute)
    .filter((name) => name.endsWith(".json") && !name.startsWith("."))
    .sort()
    .map((name) => `${folder}/${name}`);
}
