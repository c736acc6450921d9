import { cpSync, lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { projectCacheFolder } from "./cache-folder.js";
import { isProtected } from "./guarded-paths.js";

/** Where the protected files of a project lie. */
const parents = [".", ".bober", ".vscode", ".github"];

/**
 * Runs a sandboxed command in the user's own folder. A sandbox cannot mount a file that is not there, so a protected
 * one that appears is moved out afterwards. It is kept, since the user may have made it meanwhile.
 */
export async function guardInPlace<T>(
  root: string,
  run: () => Promise<T>,
  onNotice?: (message: string) => void,
): Promise<T> {
  const before = new Set(findProtected(root));
  try {
    return await run();
  } finally {
    for (const file of findProtected(root).filter((one) => !before.has(one))) {
      const kept = path.join(mkdtempSync(projectCacheFolder(root, "refused") + path.sep), path.basename(file));
      cpSync(path.join(root, file), kept, { recursive: true, verbatimSymlinks: true });
      rmSync(path.join(root, file), { recursive: true });
      onNotice?.(`${file} appeared while a gate ran. No gate may create it, so it was moved to ${kept}`);
    }
  }
}

/** The protected files and folders that the project has. */
export function findProtected(root: string): string[] {
  return parents
    .filter((parent) => lstatSync(path.join(root, parent), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((parent) => readdirSync(path.join(root, parent)).map((name) => path.posix.join(parent, name)))
    .filter(isProtected);
}
