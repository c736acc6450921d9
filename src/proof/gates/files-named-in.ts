import { statSync } from "node:fs";
import path from "node:path";
import { pathInside } from "../../workspace/project-path.js";

const maxFiles = 20;

/** The project's own files that some localised output mentions, in order. */
export function filesNamedIn(output: string, folder: string): string[] {
  const words = new Set(output.split(/[\s'"`:,;()<>]+/).filter((word) => /\.\w{1,10}$/.test(word)));
  return [...new Set([...words].flatMap((word) => projectFile(word, folder) ?? []))].slice(0, maxFiles);
}

/** The project-relative path of a file that exists, inside the folder and outside its dependencies. */
export function projectFile(file: string, folder: string): string | undefined {
  try {
    const inside = statSync(path.resolve(folder, file)).isFile() ? pathInside(folder, file) : undefined;
    return inside === undefined || /(^|\/)(node_modules|site-packages)\//.test(inside) ? undefined : inside;
  } catch {
    // Most words of a program's output are not paths at all.
    return undefined;
  }
}
