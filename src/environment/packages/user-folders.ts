import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { projectCacheFolder } from "../../workspace/cache-folder.js";

export const inHome = (...parts: string[]): string => path.join(homedir(), ...parts);

/** Each place where a tool may keep its settings, on Linux and on macOS. */
export function inConfig(file: string): string[] {
  const folders = [process.env.XDG_CONFIG_HOME || inHome(".config"), inHome("Library/Application Support")];
  return folders.map((folder) => path.join(folder, file));
}

export function inCache(file: string): string[] {
  const folders = [process.env.XDG_CACHE_HOME || inHome(".cache"), inHome("Library/Caches")];
  return folders.map((folder) => path.join(folder, file));
}

/** What only a package manager writes, while no project's code runs. */
export const fetchedFolder = (root: string, name: string): string => projectCacheFolder(root, "fetched", name);

/** What this project's code writes, and no other's reads. */
export const toolCache = (root: string, ...parts: string[]): string =>
  projectCacheFolder(root, "tool-caches", ...parts);

export function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
