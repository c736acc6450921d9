import { existsSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";

const markers = [".git", "specproof.yaml", ".bober", "kitty-specs", ".rstack"];

/** The real path of the project: the folder named, else the nearest one at or above `cwd` that looks like a root. */
export function findProject({ project, cwd = process.cwd() }: { project?: string; cwd?: string }): string {
  const start = path.resolve(cwd, project ?? ".");
  if (!statSync(start, { throwIfNoEntry: false })?.isDirectory()) {
    const fix = "create it, or name another with --project";
    throw new Refusal(error("project_not_found", `the project folder ${start} does not exist`, { fix }));
  }
  const real = realpathSync(start);
  if (project !== undefined) return real;
  for (let folder = real; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (markers.some((marker) => existsSync(path.join(folder, marker)))) return folder;
  }
  return real;
}
