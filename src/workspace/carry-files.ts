import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import { projectCacheFolder } from "./cache-folder.js";
import { git } from "./git.js";
import { entriesOf, type Repository } from "./locate-repository.js";
import { type Mirror, mirrorPath } from "./mirror-path.js";
import { relativePath } from "./project-path.js";

export const virtualenvNames = [".venv", "venv", "env"];

interface Cargo {
  root: string;
  repository: Repository;
  copyTop: string;
  /** The copy's index, as `git ls-files --stage` lists it. */
  entries: string[];
  carry: string[];
  dependencies: boolean;
}

/** Adds what a checkout lacks: submodules, installed dependencies and the paths under `carry`. */
export async function carryFiles({ root, repository, copyTop, entries, carry, dependencies }: Cargo): Promise<void> {
  const { top, prefix } = repository;
  const fileOf = (entry: string) => entry.slice(entry.indexOf("\t") + 1);
  const plain: Mirror = { from: top, to: copyTop };
  for (const file of await findCarried(root, carry)) await mirrorPath(prefix + file, plain);
  for (const entry of entries) if (entry.startsWith("160000")) await mirrorPath(fileOf(entry), plain);
  if (!dependencies) return;

  const manifests = entries.map(fileOf).filter((file) => /(^|\/)(package\.json|pyproject\.toml)$/.test(file));
  const homes = new Set([".", path.join(prefix, ".").replace(/\/$/, ""), ...manifests.map(path.dirname)]);
  const store = projectCacheFolder(root, "dependencies");
  for (const home of homes) {
    if (!existsSync(path.join(top, home))) continue;
    for (const name of readdirSync(path.join(top, home))) {
      const folder = path.join(home, name);
      const isVirtualenv = virtualenvNames.includes(name) && existsSync(path.join(top, folder, "pyvenv.cfg"));
      if (name === "node_modules" || isVirtualenv) await mirrorPath(folder, { ...plain, store, isVirtualenv });
    }
  }
}

async function findCarried(root: string, carry: string[]): Promise<string[]> {
  const paths = carry.map((entry) => relativePath(root, entry));
  const outside = paths.find((file) => file === "" || file.split("/")[0] === "..");
  if (outside !== undefined) {
    const details = { file: "specproof.yaml", fix: "list only files and folders inside the project" };
    throw new Refusal(error("path_outside_project", `carry cannot take "${outside || "."}"`, details));
  }
  if (paths.length === 0) return [];
  // Only untracked files: a tracked one must be as the tree has it, or be absent if the tree lacks it.
  const patterns = paths.flatMap((file) => [`:(glob)${file}`, `:(glob)${file}/**`]);
  return entriesOf(await git(root, ["ls-files", "-z", "--others", "--", ...patterns]));
}
