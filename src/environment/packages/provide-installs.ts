import fs from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { messageOf } from "../../formats/diagnostic.js";
import { findProgram } from "../../workspace/find-program.js";
import { topOf } from "../../workspace/git.js";
import { packageFile } from "../../workspace/package-file.js";
import { pathInside } from "../../workspace/project-path.js";
import { virtualenvIn } from "../../workspace/virtualenv.js";
import { createScratchFolder, removeFolder, withScratchFolder } from "../../workspace/with-scratch-folder.js";
import type { Place, Provision } from "../provision.js";
import { findRoots, isManifest, packageManagers, rootAt, rootsOver, twinOf } from "./index.js";
import { install, placeInstall } from "./installed.js";
import { copyManifests, readOwnFile } from "./manifests.js";
import { InstallFailure, type PackageManager, type PackageRoot, type Request } from "./package-manager.js";
import { packageFolders } from "./provide-packages.js";
import { type Installing, openStage } from "./stage.js";
import { namesIn } from "./user-folders.js";

/** What an environment needs for install commands to work in it. */
export interface Installs {
  installing: Installing;
  /** A root's needs that the user's own install is taken to meet. */
  known(root: PackageRoot): string[];
  /** The key of each root as the copy has it installed, by `nameOf`. */
  current: Map<string, string>;
  /** A judged copy never has its lockfile mended for it. */
  isJudged: boolean;
}

export const nameOf = ({ manager, folder }: PackageRoot): string => `${manager.name} ${folder}`;

const pollMilliseconds = 30;

/**
 * Puts a stand-in for each package manager first on PATH. It leaves its command in a folder, and runs the script that
 * we answer with. For an install, we have by then run the real manager elsewhere, where it has network.
 */
export async function provideInstalls(place: Place, installs: Installs): Promise<Provision> {
  const home = await createScratchFolder();
  const [bin = "", asks = "", answers = ""] = ["bin", "asks", "answers"].map((name) => path.join(home, name));
  for (const folder of [bin, asks, answers]) fs.mkdirSync(folder);
  for (const program of packageManagers.flatMap(({ programs }) => programs)) {
    fs.copyFileSync(packageFile("assets/packages/stand-in.sh"), path.join(bin, program));
    fs.chmodSync(path.join(bin, program), 0o755);
  }

  const closing = new AbortController();
  const signal = AbortSignal.any([closing.signal, ...(place.signal ? [place.signal] : [])]);
  const own = { ...installs, installing: { ...installs.installing, signal } };
  const taken = new Set<string>();
  let last: Promise<void> = Promise.resolve();
  const timer = setInterval(() => {
    for (const name of namesIn(asks).filter((one) => one.endsWith(".ask") && !taken.has(one))) {
      taken.add(name);
      const [program = "", cwd = "", ...args] = `${readOwnFile(asks, name) ?? ""}`.split("\0").slice(0, -1);
      last = last.then(async () => {
        const script = await answer(place, own, program, cwd, args).catch((thrown: unknown) =>
          refusal(messageOf(thrown)),
        );
        fs.writeFileSync(path.join(answers, "next"), script);
        fs.renameSync(path.join(answers, "next"), path.join(answers, name));
      });
    }
  }, pollMilliseconds);

  return {
    reads: [bin, answers, packageFile("assets/packages")],
    writes: [asks],
    variables: { SPECPROOF_INSTALLS: home },
    async close() {
      clearInterval(timer);
      closing.abort();
      await last;
      await removeFolder(home);
    },
  };
}

const say = (message: string): string => `printf '%s\\n' ${quote([message])}`;
const refusal = (message: string): string => `${say(message)} >&2; exit 1`;

async function answer(
  place: Place,
  installs: Installs,
  program: string,
  cwd: string,
  typed: string[],
): Promise<string> {
  const manager = packageManagers.find(({ programs }) => programs.includes(program));
  if (manager === undefined) throw new InstallFailure(`${program} is not a package manager.`);
  const passOn = `exec ${(!findProgram(program) && manager.launcher) || ""} ${program} "$@"`;
  const words = typed.flatMap((word) =>
    manager.folderOption?.test(word.split("=")[0] ?? "") ? word.split(/=(.*)/, 2) : word,
  );
  const at = words.findIndex((word) => manager.folderOption?.test(word));
  const request = manager.interpret(at < 0 ? words : words.toSpliced(at, 2));
  if (request === undefined) return passOn;

  const top = topOf(place.folder, installs.installing.repository);
  const inside = pathInside(top, path.resolve(cwd, at < 0 ? "." : (words[at + 1] ?? ".")));
  const root = inside === undefined ? undefined : await rootFor(installs, top, manager, inside || ".", request);
  if (root === undefined && request.thenRuns) return passOn;
  if (root === undefined)
    throw new InstallFailure(`${program} can install only in a folder of the project that has its manifest.`);

  const notices: string[] = [];
  const told = { ...installs, installing: { ...installs.installing, onNotice: (text: string) => notices.push(text) } };
  const script = await carryOut(told, top, root, inside || ".", request).catch((thrown: unknown) => {
    // What is at hand may still do for the command itself.
    if (!(request.thenRuns && thrown instanceof InstallFailure)) throw thrown;
    return `${say(thrown.message)} >&2`;
  });
  const steps = [...notices.map((notice) => `${say(notice)} >&2`), `(${script}\n) || exit`];
  if (!request.thenRuns) return [...steps, say(`The dependencies are installed (${root.manager.name}).`)].join("\n");
  const { ecosystem } = root.manager;
  const variables = Object.entries(ecosystem.provide(place, packageFolders(place.folder, ecosystem)).variables ?? {});
  const exported = variables.flatMap(([name, value]) => (value ? `export ${name}=${quote([value])}` : []));
  return [
    ...steps,
    ...exported,
    ...(virtualenvIn(path.join(top, root.folder)) ? ["export UV_NO_SYNC=1"] : []),
    passOn,
  ].join("\n");
}

/** The root that holds a folder of the copy, with the manager that is to work on it. */
async function rootFor(
  { installing }: Installs,
  top: string,
  manager: PackageManager,
  folder: string,
  { adds, isPlain, thenRuns }: Request,
): Promise<PackageRoot | undefined> {
  const { ecosystem } = manager;
  const isWanted = (file: string): boolean => isManifest(file) || (!isPlain && ecosystem.sources?.test(file) === true);
  const manifests = await copyManifests(installing.repository, top, isWanted);
  const root = rootsOver(folder, findRoots(manifests)).find((one) => one.manager.ecosystem === ecosystem);
  if (adds) return root ?? rootAt(manifests, ecosystem, folder);
  if (root === undefined || root.manager === manager) return root;
  if (thenRuns) return undefined;
  if (root.lockfile === undefined) return rootAt(manifests, ecosystem, root.folder, root.members, manager);
  throw new InstallFailure(
    `This project has ${root.lockfile}, so install with ${root.manager.name}, not ${manager.name}.`,
  );
}

/** Does all that needs a registry. Returns the script that does the rest, in the environment. */
async function carryOut(
  installs: Installs,
  top: string,
  root: PackageRoot,
  cwd: string,
  request: Request,
): Promise<string> {
  const { installing, current, isJudged } = installs;
  const { ecosystem } = root.manager;
  const { adds, isPlain, selects, lock } = request;
  const known = installs.known(root);
  const add = packageManagers.find((one) => one.ecosystem === ecosystem && one.add)?.add;
  if (adds && add)
    return withScratchFolder((stage) => add(openStage(installing, root, stage), adds, { top, folder: cwd, known }));

  const isThere = ecosystem.isInCache || ecosystem.installedIn(path.join(top, root.folder)).length > 0;
  if (isPlain && current.get(nameOf(root)) === root.key && (isThere || request.thenRuns)) return ":";
  if (!isJudged) refuseAddresses(root, twinOf(root, findRoots(installing.trusted)));
  const locks = lock !== undefined && !(isJudged && isPlain);
  if (locks) await relock(installing, top, root, cwd, lock);
  const locked = (locks && (await rootFor(installs, top, root.manager, root.folder, { isPlain: true }))) || root;
  const script = await placeInstall(installing, top, locked, await install(installing, locked, { selects, known }));
  current.set(nameOf(locked), locked.key);
  return `cd ${quote([path.join(top, root.folder)])} && ${script || ":"}`;
}

function refuseAddresses({ needs }: PackageRoot, onBase: PackageRoot | undefined): void {
  const addressesIn = (list: string[] = []): string[] =>
    list.flatMap((need) => need.match(/\b(\w+:\/\/|github:|git@)[^\s"]+/g) ?? []);
  const added = addressesIn(needs).find((address) => !addressesIn(onBase?.needs).includes(address));
  if (added)
    throw new InstallFailure(`${added} cannot be installed here. Name a package of the registry, and its version.`);
}

/** Has the manager edit the manifests and the lockfile in a stage, and brings its edits to the copy. */
function relock(installing: Installing, top: string, root: PackageRoot, cwd: string, args: string[]): Promise<void> {
  const { lock, lockfiles, ecosystem } = root.manager;
  const names = [...[...root.manifests.files.keys()], ...lockfiles.map((name) => path.posix.join(root.folder, name))];
  const files = [...new Set(names)].filter((file) => ecosystem.manifests.test(file));
  return withScratchFolder(async (folder) => {
    const stage = openStage(installing, root, folder, cwd);
    const before = files.map((file) => readOwnFile(folder, file));
    await lock?.(stage, args);
    for (const [index, file] of files.entries()) {
      const bytes = readOwnFile(folder, file);
      if (bytes === undefined || before[index]?.equals(bytes) || pathInside(top, file) !== file) continue;
      const text = bytes.toString();
      const restored = ecosystem.rearm?.(text) ?? text;
      fs.rmSync(path.join(top, file), { force: true });
      fs.writeFileSync(path.join(top, file), restored === text ? bytes : restored, { flag: "wx" });
    }
  });
}
