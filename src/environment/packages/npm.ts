import { copyFileSync, existsSync } from "node:fs";
import path from "node:path";
import { buildPackages, declares, dependencyKeys, fetchPackages, javascript } from "./javascript.js";
import { tableOf } from "./manifests.js";
import { checkArguments, operandsOf, type PackageManager, type PackageRoot, type Stage } from "./package-manager.js";

const verbs = /^(i|install|add|uninstall|un|remove|rm|r|update|up|upgrade|dedupe)$/;
const options =
  /^(-[DEOPSfsw]|--(no-)?(save(-\w+)?|audit|fund|progress|package-lock(-only)?)|--(workspaces?|ws|force|legacy-peer-deps|ignore-scripts|prefer-offline|silent|quiet|loglevel|include))$/;

export const npm: PackageManager = {
  name: "npm",
  ecosystem: javascript,
  programs: ["npm"],
  lockfiles: ["npm-shrinkwrap.json", "package-lock.json"],
  claims: declares("npm"),
  folderOption: /^(--prefix|-C)$/,
  interpret(args) {
    const [verb = "", ...names] = operandsOf(args, /^(-w|--workspace|--loglevel|--include)$/);
    const selects = args.filter((word) => word === "--legacy-peer-deps");
    if (verb === "ci" || verb === "clean-install") return { isPlain: true, selects };
    if (!verbs.test(verb)) return undefined;
    return { lock: checkArguments(args, options), selects, isPlain: names.length === 0 && /^i/.test(verb) };
  },
  lock: (stage, args) => run(stage, [...args, "--package-lock-only"]),
  async install(stage, { frozen, selects }) {
    await run(stage, [frozen ? "ci" : "install", "--include=dev", "--prefer-offline", ...selects]);
    await buildPackages(stage);
  },
  stale: { output: /are in sync|does not satisfy|from lock file/, fix: "npm install", isEvident },
};

async function run(stage: Stage, args: string[]): Promise<void> {
  // A lockfile that git ignores still says which versions work for the user.
  const [users = "", own = ""] = [stage.usersFolder, stage.folder].map((folder) =>
    path.join(folder, "package-lock.json"),
  );
  if (!stage.root.lockfile && existsSync(users)) copyFileSync(users, own);
  const attempt = (...more: string[]): Promise<string> =>
    fetchPackages(stage, ["npm", ...args, "--ignore-scripts", ...more], { npm_config_cache: stage.cache("npm") });
  // Nothing records that a project is installed with this option, and many can be in no other way.
  // A package that the user does not have yet is a builder's, and must install as its README will say.
  const isUsers =
    existsSync(path.join(stage.usersFolder, "package.json")) ||
    stage.base.text(stage.root.folder, "package.json") !== "";
  await attempt().catch((thrown: unknown) => {
    if (!isUsers || !/ERESOLVE|in sync/.test(`${thrown}`)) throw thrown;
    return attempt("--legacy-peer-deps");
  });
}

/** The lockfile repeats each manifest's dependencies. `npm ci` itself overlooks one that was removed. */
function isEvident({ manifests, folder, members, lockfile = "" }: PackageRoot): boolean {
  const { packages } = manifests.table(lockfile);
  if (packages === undefined) return false;
  const namesIn = (entry: unknown): string =>
    `${[...new Set(dependencyKeys.flatMap((key) => Object.keys(tableOf(tableOf(entry)[key]))))].sort()}`;
  return [folder, ...members].some((one) => {
    return (
      namesIn(tableOf(packages)[path.posix.relative(folder, one)]) !== namesIn(manifests.table(one, "package.json"))
    );
  });
}
