import { type Dirent, readdirSync } from "node:fs";
import path from "node:path";
import { tryGit } from "./git.js";
import { listTree } from "./list-changes.js";
import { bookkeeping } from "./project-path.js";
import { decodeText, readTextIfPresent } from "./read-text.js";

/** A project as rules are read from it, whether it is on disk or in git. */
export interface ProjectFiles {
  paths: string[];
  read(file: string): Promise<string | undefined>;
}

export async function revisionFiles(root: string, revision: string): Promise<ProjectFiles> {
  const paths = await listTree(root, revision);
  const read = async (file: string) => {
    if (!paths.includes(file)) return undefined;
    const { ok, stdout } = await tryGit(root, ["cat-file", "blob", `${revision}:./${file}`]);
    return ok ? decodeText(stdout, file) : undefined;
  };
  return { paths, read };
}

const unlisted = new Set(["node_modules", "venv", "env", "__pycache__", "target", "vendor", ...bookkeeping]);
const enoughToDetect = 20_000;

/** Lists the shallowest files first, and stops once there are enough to tell what kind of project this is. */
export function folderFiles(folder: string): ProjectFiles {
  const paths: string[] = [];
  const pending = [""];
  for (const parent of pending) {
    if (paths.length + pending.length > enoughToDetect) break;
    for (const entry of readableEntries(path.join(folder, parent))) {
      if (!entry.isDirectory()) paths.push(parent + entry.name);
      else if (!entry.name.startsWith(".") && !unlisted.has(entry.name)) pending.push(`${parent}${entry.name}/`);
    }
  }
  return { paths, read: async (file) => readTextIfPresent(folder, file) };
}

function readableEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Such as a database's volume. No test in it could be run either.
    return [];
  }
}
