import path from "node:path";
import picomatch from "picomatch";
import { hashOf } from "../../formats/hash-of.js";
import { bun } from "./bun.js";
import { cargo } from "./cargo.js";
import { go } from "./go.js";
import type { Manifests } from "./manifests.js";
import { npm } from "./npm.js";
import type { Ecosystem, PackageManager, PackageRoot } from "./package-manager.js";
import { pip } from "./pip.js";
import { pnpm } from "./pnpm.js";
import { poetry } from "./poetry.js";
import { uv } from "./uv.js";
import { yarn } from "./yarn.js";

/** Where a folder has several lockfiles, the earlier manager's counts. */
export const packageManagers: PackageManager[] = [pnpm, yarn, bun, npm, uv, poetry, pip, go, cargo];

export const ecosystems: Ecosystem[] = [...new Set(packageManagers.map(({ ecosystem }) => ecosystem))];

export function isManifest(file: string): boolean {
  const isOwn = ({ manifests, settings }: Ecosystem): boolean | undefined =>
    manifests.test(file) || settings?.test(file);
  return !file.includes("node_modules/") && ecosystems.some(isOwn);
}

/** Each package of a tree that is not a member of a workspace, and each workspace. */
export function findRoots(manifests: Manifests): PackageRoot[] {
  return ecosystems.flatMap((ecosystem) => {
    const folders = [...new Set([...manifests.files.keys()].flatMap((file) => ecosystem.folderOf(file) ?? []))];
    const membersOf = (folder: string): string[] => {
      const globs = ecosystem.members?.(manifests, folder) ?? [];
      const from = (negated: boolean): string[] =>
        globs
          .filter((glob) => glob.startsWith("!") === negated)
          .map((glob) => path.posix.join(folder, glob.replace(/^!/, "")).replace(/\/$/, ""));
      if (from(false).length === 0) return [];
      const matches = picomatch(from(false), { ignore: from(true) });
      return folders.filter((other) => other !== folder && matches(other));
    };
    const members = new Map(folders.map((folder) => [folder, membersOf(folder)]));
    const inWorkspace = new Set([...members.values()].flat());
    return folders
      .filter((folder) => !inWorkspace.has(folder))
      .flatMap((folder) => rootAt(manifests, ecosystem, folder, members.get(folder)) ?? []);
  });
}

export function rootAt(
  manifests: Manifests,
  ecosystem: Ecosystem,
  folder: string,
  members: string[] = [],
  chosen?: PackageManager,
): PackageRoot | undefined {
  const candidates = packageManagers.filter((one) => one.ecosystem === ecosystem);
  const lockfileOf = ({ lockfiles }: PackageManager): string | undefined =>
    lockfiles.map((name) => path.posix.join(folder, name)).find((file) => manifests.files.has(file));
  const claims = (one: PackageManager): boolean | undefined => one.claims?.(manifests, folder);
  const locked = candidates.filter(lockfileOf);
  const manager = chosen ?? locked.find(claims) ?? locked[0] ?? candidates.find(claims) ?? candidates.at(-1);
  if (manager === undefined) return undefined;
  const root = { manager, folder, members, manifests, lockfile: lockfileOf(manager) };
  const needs = ecosystem.needs(root).sort();
  return { ...root, needs, key: hashOf(JSON.stringify([manager.name, folder, needs, lockedText(root)])) };
}

/** A release changes the version that a lockfile gives to the project itself, and no dependency. */
function lockedText({ manifests, lockfile }: Pick<PackageRoot, "manifests" | "lockfile">): string {
  return (lockfile === undefined ? "" : manifests.text(lockfile))
    .replace(/^(\{\s*"name": .*\s*| {4}"(?!.*node_modules\/).*": \{\s*(?:"name": .*\s*)?)"version": .*/gm, "$1")
    .replace(/^version = .*\n(?=source = \{ (editable|virtual) )/gm, "");
}

/** The same root in another tree. */
export function twinOf({ manager, folder }: PackageRoot, roots: readonly PackageRoot[]): PackageRoot | undefined {
  return roots.find((one) => one.folder === folder && one.manager.ecosystem === manager.ecosystem);
}

/** Of each ecosystem, the innermost root that holds a folder. */
export function rootsOver(folder: string, roots: readonly PackageRoot[]): PackageRoot[] {
  const holding = roots.filter((root) => root.folder === "." || `${folder}/`.startsWith(`${root.folder}/`));
  const depth = (root: PackageRoot): number => (root.folder === "." ? 0 : root.folder.length);
  holding.sort((a, b) => depth(b) - depth(a));
  return ecosystems.flatMap((ecosystem) => holding.find(({ manager }) => manager.ecosystem === ecosystem) ?? []);
}
