import { existsSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../../formats/diagnostic.js";
import { locateRepository, topOf, tryGit } from "../../workspace/git.js";
import { type Environment, placeOf, withEnvironment } from "../environment.js";
import type { Site } from "../provision.js";
import { findRoots, isManifest, rootsOver, twinOf } from "./index.js";
import { findInstall, install, placeInstall } from "./installed.js";
import { folderManifests, type Manifests, revisionManifests } from "./manifests.js";
import { InstallFailure, type PackageRoot } from "./package-manager.js";
import { type Installs, nameOf } from "./provide-installs.js";
import type { Installing } from "./stage.js";

/** How a copy gets the dependencies that its tree asks for. A failure is told in a string, for whoever made the tree. */
interface Dependencies {
  /** Whether the copy should be given what the user has installed in this folder, named from the repository's top. */
  borrows(installFolder: string): boolean;
  /** Adds the rest to a copy. */
  furnish(folder: string): Promise<string | undefined>;
  /** Whether `complete` may mend a gate that printed this. Some installs are put off until a gate lacks something. */
  mayMend(output: string): boolean;
  complete(folder: string): Promise<string | undefined>;
  /** For an environment of that copy in which install commands work. */
  installs: Installs;
}

interface InstallRules {
  gates: readonly { command: string; script: string; folder?: string }[];
  setup?: string;
  timeoutSeconds: number;
}

/** What is to be done for one root. */
interface Plan {
  root: PackageRoot;
  when: "never" | "now" | "on_demand";
  /** The change did not touch it. */
  isAsBase: boolean;
  /** The user has installed something, and their checkout asks for the same. */
  isAsCheckout: boolean;
  installed?: string;
  failure?: InstallFailure;
}

/** Such a set-up says no more than the lockfile does. */
const bareInstall = /^(npm|pnpm|yarn|bun|uv|poetry) (ci|install|sync)$/;
const noSuchPackage = /E?404|ETARGET|No matching (version|distribution|package)|Couldn't find|No solution found/i;

/**
 * The user's dependencies serve where the tree, the base and their checkout ask for the same. Otherwise they are
 * installed from the tree's lockfile, or taken from an earlier install of it.
 */
export async function prepareDependencies(
  site: Omit<Site, "folder">,
  rules: InstallRules,
  { base, tree }: { base: string; tree: string },
): Promise<Dependencies> {
  refusePlugAndPlay(site.root);
  const repository = await locateRepository(site.root);
  const read = (revision: string): Promise<Manifests> => revisionManifests(repository, revision, isManifest);
  const [wanted, trusted] = await Promise.all([read(tree), usersBase(site.root, base).then(read)]);
  const { confined } = await placeOf({ ...site, folder: site.root });
  const installing: Installing = { ...site, confined, repository, trusted, timeoutSeconds: rules.timeoutSeconds };
  const [onBase, inCheckout] = [
    findRoots(trusted),
    findRoots(folderManifests(repository.top, wanted.paths, isManifest)),
  ];
  const known = (root: PackageRoot): string[] =>
    (twinOf(root, onBase)?.needs ?? []).filter((need) => twinOf(root, inCheckout)?.needs.includes(need));
  const setup = bareInstall.test(rules.setup ?? "") ? undefined : rules.setup;
  const isLeftToSetup = ({ root }: Plan): boolean => setup !== undefined && !root.manager.ecosystem.isInCache;

  const plans = neededRoots(findRoots(wanted), rules, repository.prefix).map((root): Plan => {
    const { ecosystem } = root.manager;
    const hasUsers = ecosystem.isInstalled(path.join(repository.top, root.folder));
    const isAsBase = twinOf(root, onBase)?.key === root.key;
    const isSame = twinOf(root, inCheckout)?.key === root.key;
    const plan = { root, isAsBase, isAsCheckout: isSame && (hasUsers || ecosystem.isInCache === true) };
    if (root.needs.length === 0 && (isAsBase || !root.lockfile)) return { ...plan, when: "never" };
    if (hasUsers) return { ...plan, when: isAsBase && isSame ? "never" : "now" };
    const isUsed = rules.gates.some(({ command }) => ecosystem.commands.test(command));
    // npx would fetch the newest version of a tool that is not installed, and not say that it is missing.
    const isSurelyNeeded = root.lockfile !== undefined || rules.gates.some(({ script }) => /\bnpx\b/.test(script));
    const isAtHand = findInstall(installing, root, { known: known(root) }) !== undefined;
    const isNow = ecosystem.isInCache || isAtHand || (isUsed && isSurelyNeeded) || (!isAsBase && root.lockfile);
    return { ...plan, when: isNow ? "now" : "on_demand" };
  });
  const planned = (when: Plan["when"]): Plan[] => plans.filter((plan) => plan.when === when);
  const current = new Map(planned("never").map(({ root }) => [nameOf(root), root.key]));
  const installs: Installs = { installing, known, current, isJudged: false };

  async function fetch(plan: Plan): Promise<void> {
    const { manager, folder } = plan.root;
    const choices = { known: known(plan.root) };
    // This can take minutes. Go and Cargo mostly find all that they need in the user's cache.
    if (!manager.ecosystem.isInCache && findInstall(installing, plan.root, choices) === undefined)
      site.onNotice?.(`Installing the dependencies${folder === "." ? "" : ` in ${folder}`} with ${manager.name}`);
    try {
      plan.installed = await install(installing, plan.root, choices);
    } catch (thrown) {
      if (!(thrown instanceof InstallFailure)) throw thrown;
      plan.failure = thrown;
    }
  }

  async function carryOut(folder: string, due: Plan[]): Promise<string | undefined> {
    const top = topOf(folder, repository);
    const inCopy = <T>(use: (environment: Environment) => Promise<T>): Promise<T> =>
      withEnvironment({ ...site, folder, installs: { ...installs, isJudged: true } }, use);
    if (setup !== undefined && due.some(isLeftToSetup)) {
      const failure = await inCopy((environment) => runScript(environment, setup, ".", rules.timeoutSeconds, setup));
      if (failure !== undefined) return failure;
      const isPassedOver = ({ root }: Plan): boolean =>
        root.lockfile !== undefined && root.manager.ecosystem.installedIn(path.join(top, root.folder)).length === 0;
      for (const plan of due.filter(isLeftToSetup).filter(isPassedOver)) await fetch(plan);
    }
    for (const plan of due) {
      const { root, installed, failure } = plan;
      if (failure && !mayGoOn(plan, failure)) return failure.message;
      if (installed === undefined) continue;
      const script = await placeInstall(installing, top, root, installed);
      current.set(nameOf(root), root.key);
      const [cwd, name] = [path.join(top, root.folder), `the install script of ${root.folder}/package.json`];
      const refusal = script && (await inCopy((one) => runScript(one, script, cwd, rules.timeoutSeconds, name)));
      if (refusal && !plan.isAsBase) return refusal;
    }
    return undefined;
  }

  const now = planned("now");
  for (const plan of now) if (!isLeftToSetup(plan)) await fetch(plan);
  const replaced = now.filter((plan) => plan.installed ?? (isLeftToSetup(plan) && !plan.root.manager.addsToUsers));
  const putOff = plans.filter(({ when, failure }) => when === "on_demand" || failure);
  let lacking: Plan[] = [];
  return {
    installs,
    borrows: (file) =>
      !replaced.some(({ root }) => {
        const { ecosystem } = root.manager;
        const parent = path.posix.dirname(file);
        const names = ecosystem.installedIn(path.join(repository.top, parent));
        return [root.folder, ...root.members].includes(parent) && names.includes(path.posix.basename(file));
      }),
    async furnish(folder) {
      for (const plan of plans.filter((one) => !replaced.includes(one))) {
        const [users, own] = [repository.top, topOf(folder, repository)].map((top) => path.join(top, plan.root.folder));
        if (users && own && existsSync(own)) plan.root.manager.ecosystem.borrow?.(users, own);
      }
      return carryOut(folder, now);
    },
    mayMend(output) {
      lacking = putOff.filter(({ root }) => root.manager.ecosystem.isLacking(output, root));
      return lacking.length > 0;
    },
    async complete(folder) {
      const due = lacking.splice(0);
      putOff.splice(0, putOff.length, ...putOff.filter((plan) => !due.includes(plan)));
      for (const plan of due) if (!plan.failure && !isLeftToSetup(plan)) await fetch(plan);
      return due.find(({ failure }) => failure)?.failure?.message ?? carryOut(folder, due);
    },
  };
}

/** The folders of a tree whose dependencies could be other versions tomorrow. Where there is no lockfile, pins do. */
export async function listUnlocked(root: string, tree: string): Promise<string[]> {
  const repository = await locateRepository(root);
  return findRoots(await revisionManifests(repository, tree, isManifest))
    .filter(({ folder }) => `${folder}/`.startsWith(repository.prefix))
    .filter(({ lockfile, needs }) => lockfile === undefined && !needs.every((need) => need.includes("==")))
    .map(({ folder }) => path.posix.relative(repository.prefix, folder) || ".");
}

/** An install that cannot be had is not the fault of a change that asked for none, or that the user has installed. */
function mayGoOn({ isAsBase, isAsCheckout }: Plan, failure: InstallFailure): boolean {
  return isAsBase || (isAsCheckout && !failure.isStale && !noSuchPackage.test(failure.message));
}

/** The last commit that the base shares with the user's HEAD. What a model has landed since names no registry. */
async function usersBase(root: string, base: string): Promise<string> {
  const { ok, stdout } = await tryGit(root, ["merge-base", base, "HEAD"]);
  return ok ? stdout.toString().trim() : base;
}

/** Those that a gate runs in or names. A repository may hold many more, such as examples. */
function neededRoots(roots: PackageRoot[], { gates }: InstallRules, prefix: string): PackageRoot[] {
  const words = gates.flatMap(({ script, folder = "." }) =>
    [".", ...script.split(/[^\w./-]+/)].map((word) => path.posix.join(prefix, folder, word)),
  );
  const folders = new Set(gates.length > 0 ? words : [path.posix.join(prefix, ".")]);
  return [...new Set([...folders].flatMap((folder) => rootsOver(folder, roots)))];
}

async function runScript(
  { exec, folder }: Environment,
  script: string,
  cwd: string,
  timeoutSeconds: number,
  name: string,
): Promise<string | undefined> {
  const { exitCode, timedOut, output } = await exec(script, { cwd, timeoutSeconds });
  if (exitCode === 0) return undefined;
  const ending = timedOut ? `was stopped after ${timeoutSeconds} s` : "failed";
  return `${name} ${ending}\n${output.replaceAll(`${folder}/`, "").slice(-4000)}`.trim();
}

function refusePlugAndPlay(root: string): void {
  if (!existsSync(path.join(root, ".pnp.cjs"))) return;
  const fix = "set `nodeLinker: node-modules` in .yarnrc.yml and run `yarn install`";
  const message = "Yarn Plug'n'Play is not supported: gates run in a copy, which needs node_modules";
  throw new Refusal(error("yarn_pnp", message, { file: ".pnp.cjs", fix }));
}
