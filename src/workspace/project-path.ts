import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import path from "node:path";

/** Folders of specproof and its sibling tools. They are never part of a judged change. */
export const bookkeeping = [".bober", ".rstack", "kitty-specs"] as const;

/** `file` as it is shown and stored: relative to the project, with forward slashes. */
export function relativePath(root: string, file: string): string {
  return path.relative(root, path.resolve(root, file)).split(path.sep).join("/");
}

/** Whether `file` is that folder or below it, by name alone. Both start at one place, and no folder means the top. */
export function isWithin(folder: string | undefined, file: string): boolean {
  return folder === undefined || folder === "." || folder === "/" || `${file}/`.startsWith(`${folder}/`);
}

/** Where `file` really is, relative to the project, or undefined when it leaves it, by name or through a link. */
export function pathInside(root: string, file: string): string | undefined {
  const relative = relativePath(realpathSync(root), followLinks(path.resolve(root, file)));
  return relative === ".." || relative.startsWith("../") || path.isAbsolute(relative) ? undefined : relative;
}

/** Like realpath, for a path whose end may not exist yet or may be a dangling link. */
function followLinks(file: string): string {
  try {
    return realpathSync.native(file);
  } catch (thrown) {
    if (errorCode(thrown) !== "ENOENT") throw thrown;
  }
  const folder = followLinks(path.dirname(file));
  const resolved = path.join(folder, path.basename(file));
  const dangling = lstatSync(resolved, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangling ? followLinks(path.resolve(folder, readlinkSync(resolved))) : resolved;
}

/** The code of a system error, such as ENOENT. */
export function errorCode(thrown: unknown): string | undefined {
  return thrown instanceof Error && "code" in thrown && typeof thrown.code === "string" ? thrown.code : undefined;
}
