import { mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { hashOf } from "../formats/hash-of.js";

/** A private folder, created on demand, for what can be made again: copies, cached results, models. */
export function cacheFolder(...parts: string[]): string {
  const folder = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "specproof", ...parts);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realpathSync(folder);
}

/** The same, for one project. It lies outside the project, so that nothing in it resolves to the user's files. */
export function projectCacheFolder(root: string, ...parts: string[]): string {
  return cacheFolder("projects", hashOf(root).slice(0, 16), ...parts);
}
