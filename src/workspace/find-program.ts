import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";

/** The full path of the first of these programs in the first folder that has one. */
export function findProgram(names: string | readonly string[], folders = foldersOnPath()): string | undefined {
  return folders.flatMap((folder) => [names].flat().map((name) => path.resolve(folder, name))).find(isExecutable);
}

/** Never a relative entry, which would be the project's to fill. */
export function foldersOnPath(env: NodeJS.ProcessEnv = process.env): string[] {
  return (env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
