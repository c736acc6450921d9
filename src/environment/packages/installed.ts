import { existsSync, mkdirSync, mkdtempSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { hashOf } from "../../formats/hash-of.js";
import { projectCacheFolder } from "../../workspace/cache-folder.js";
import { mirrorPath } from "../../workspace/mirror-path.js";
import { pathInside } from "../../workspace/project-path.js";
import { removeFolder } from "../../workspace/with-scratch-folder.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { findRoots, twinOf } from "./index.js";
import { InstallFailure, type InstallOptions, type PackageRoot } from "./package-manager.js";
import { type Installing, openStage } from "./stage.js";
import { namesIn, textOf } from "./user-folders.js";

type Choices = Partial<Omit<InstallOptions, "frozen">>;

const keptMilliseconds = 14 * 24 * 60 * 60 * 1000;
const running = new Map<string, Promise<string>>();

/**
 * The folder that holds a root's dependencies, installed as its lockfile says. It is made once for each lockfile and
 * set of manifests, and no file of the project's has had a part in it.
 */
export async function install(installing: Installing, root: PackageRoot, choices: Choices = {}): Promise<string> {
  const record = recordOf(installing, root, choices);
  const job = running.get(record) ?? findInstall(installing, root, choices) ?? installAnew(installing, root, choices);
  if (typeof job === "string") return job;
  running.set(record, job);
  try {
    const folder = await job;
    writeAtomically(record, folder);
    return folder;
  } finally {
    running.delete(record);
  }
}

export function findInstall(installing: Installing, root: PackageRoot, choices: Choices = {}): string | undefined {
  const record = recordOf(installing, root, choices);
  const folder = textOf(record);
  if (folder === "" || !existsSync(folder)) return undefined;
  for (const used of [record, folder]) utimesSync(used, new Date(), new Date());
  return folder;
}

function recordOf({ root: project, repository }: Installing, root: PackageRoot, choices: Choices): string {
  const { selects = [], known = [] } = choices;
  const { addsToUsers, ecosystem } = root.manager;
  const folder = path.join(repository.top, root.folder);
  const users = ecosystem.installedIn(folder).map((name) => modifiedAt(path.join(folder, name, "bin")));
  const inputs = [root.key, selects, process.version, users, addsToUsers && known];
  return path.join(projectCacheFolder(project, "installs"), hashOf(JSON.stringify(inputs)));
}

async function installAnew(installing: Installing, root: PackageRoot, choices: Choices): Promise<string> {
  const { manager, lockfile } = root;
  try {
    return await installInStage(installing, root, { ...choices, frozen: lockfile !== undefined });
  } catch (thrown) {
    if (!(thrown instanceof InstallFailure && thrown.isStale && lockfile)) throw thrown;
    if (await wasStale(installing, root)) return installInStage(installing, root, { ...choices, frozen: false });
    const where = root.folder === "." ? "" : ` in ${root.folder}`;
    const fix = `Run \`${manager.stale?.fix}\`${where}, and keep the lockfile that it writes.`;
    throw new InstallFailure(`${lockfile} no longer fits its manifest. ${fix}\n${thrown.message}`.trim(), true);
  }
}

/** A change does not answer for a lockfile that had stopped fitting before it. */
async function wasStale(installing: Installing, root: PackageRoot): Promise<boolean> {
  const onBase = twinOf(root, findRoots(installing.trusted));
  if (onBase?.lockfile === undefined) return false;
  if (onBase.key === root.key || onBase.manager.stale?.isEvident?.(onBase)) return true;
  if (root.manager.stale?.isEvident?.(root)) return false;
  try {
    await removeFolder(await installInStage(installing, onBase, { frozen: true }));
    return false;
  } catch (thrown) {
    if (thrown instanceof InstallFailure) return thrown.isStale;
    throw thrown;
  }
}

async function installInStage(
  installing: Installing,
  root: PackageRoot,
  { frozen, selects = [], known = [] }: Choices & { frozen: boolean },
): Promise<string> {
  if (frozen && root.manager.stale?.isEvident?.(root)) throw new InstallFailure("", true);
  const installs = projectCacheFolder(installing.root, "installs");
  const unused = namesIn(installs)
    .map((name) => path.join(installs, name))
    .filter((file) => modifiedAt(file) < Date.now() - keptMilliseconds);
  await Promise.all(unused.map(removeFolder));

  const folder = mkdtempSync(path.join(installs, `${root.manager.name}-`));
  try {
    mkdirSync(path.join(folder, "stage"));
    await root.manager.install(openStage(installing, root, path.join(folder, "stage")), { frozen, selects, known });
    return folder;
  } catch (thrown) {
    await removeFolder(folder);
    throw thrown;
  }
}

/** Replaces what a copy has installed for a root. Returns the script that does the project's own part, if it has one. */
export async function placeInstall(
  installing: Installing,
  to: string,
  root: PackageRoot,
  installed: string,
): Promise<string> {
  const { installedIn, finish } = root.manager.ecosystem;
  const mirror = { from: path.join(installed, "stage"), to, store: path.join(installed, "store") };
  for (const folder of [root.folder, ...root.members]) {
    if (!existsSync(path.join(to, folder)) || pathInside(to, folder) === undefined) continue;
    for (const name of installedIn(path.join(to, folder))) await removeFolder(path.join(to, folder, name));
    for (const name of installedIn(path.join(mirror.from, folder)))
      await mirrorPath(path.join(folder, name), { ...mirror, isVirtualenv: name !== "node_modules" });
  }
  return (finish?.(root, installing) ?? []).map((script) => `(${script}\n)`).join(" && ");
}

function modifiedAt(file: string): number {
  return existsSync(file) ? statSync(file).mtimeMs : 0;
}
