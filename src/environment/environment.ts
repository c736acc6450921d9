import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { projectCacheFolder } from "../workspace/cache-folder.js";
import { locateRepository, topOf } from "../workspace/git.js";
import { isWithin, pathInside } from "../workspace/project-path.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { explainLackOfBrowser } from "./browsers.js";
import { refuseUnconfined } from "./consent.js";
import { guardInPlace, viewInPlace } from "./in-place.js";
import type { Needs } from "./needs.js";
import { type Installs, provideInstalls } from "./packages/provide-installs.js";
import { folderVariables, providePackages } from "./packages/provide-packages.js";
import type { Cause, Place, Provision, Site } from "./provision.js";
import { findObstacle } from "./sandbox/bubblewrap.js";
import { openSandbox } from "./sandbox/open-sandbox.js";
import type { ProcessResult, RunOptions, SandboxOptions } from "./sandbox/sandbox.js";
import { toolchainReads } from "./sandbox/toolchains.js";
import { provideNeeds } from "./settings/provide-needs.js";
import { joinSharedNetwork } from "./shared-network.js";
import { inheritVariables } from "./variables.js";

/** Where a project's code runs: a copy, its dependencies, its settings, its services and a network of its own. */
export interface Environment {
  folder: string;
  /** Writable, at the same path inside and out, and removed at the end. */
  scratch: string;
  /** The commands that ready its databases, which are empty at first. */
  prepare: Needs["prepare"];
  /** What a command gets in this folder of the project. */
  variablesIn(cwd?: string): NodeJS.ProcessEnv;
  exec(script: string, options: ExecOptions): Promise<ProcessResult>;
  /** What the environment lacks or forbids, if that may be why something failed with this output. */
  explain(output: string): Cause | undefined;
  isOpen(): boolean;
  /** Ends all that runs in it. */
  close(): Promise<void>;
}

interface ExecOptions extends Pick<RunOptions, "timeoutSeconds" | "leavesRunning" | "memoryMb"> {
  /** From the project's folder. */
  cwd?: string;
  /** In place of `variablesIn(cwd)`. */
  env?: NodeJS.ProcessEnv;
}

interface EnvironmentOptions extends Site {
  /** With none, there are no settings and no services. */
  rules?: { needs: Needs; carry: string[] };
  /** With these, package managers' install commands work. */
  installs?: Installs;
  /** In the sandbox, nothing can be written to the project, and no address is allowed. */
  sealed?: boolean;
}

export async function withEnvironment<T>(
  options: EnvironmentOptions,
  use: (environment: Environment) => Promise<T>,
): Promise<T> {
  const environment = await openEnvironment(options);
  try {
    return await use(environment);
  } finally {
    await environment.close();
  }
}

/** The one place where a project's code is started. */
export async function openEnvironment(options: EnvironmentOptions): Promise<Environment> {
  const { rules, installs, sealed, signal } = options;
  const place = await placeOf(sealed ? { ...options, allowNet: [] } : options);
  const { root, folder, confined, ownNetwork, allowNet = [] } = place;
  const provisions = await Promise.all([
    providePackages(place, installs !== undefined),
    installs ? provideInstalls(place, installs) : {},
    rules ? provideNeeds(place, rules.needs, rules.carry) : {},
  ]);
  const all: Required<Provision>[] = provisions.map((provision) => ({ ...nothing, ...provision }));
  const endings: (() => unknown)[] = all.map((one) => one.close);
  const close = async (): Promise<void> => {
    for (const end of endings.splice(0).reverse()) await end();
  };

  try {
    const variables: NodeJS.ProcessEnv = Object.assign(inheritVariables(place), ...all.map((one) => one.variables));
    const standIns = placeFiles(place, Object.assign({}, ...all.map((one) => one.files)));
    const view = confined ? await viewOf(place, variables) : { reads: [], writes: [], covers: [] };
    if (confined && folder === root) endings.push(guardInPlace(place));
    const sandbox = await openSandbox({
      confined,
      reads: [...view.reads, ...(sealed ? view.writes : []), ...all.flatMap((one) => one.reads)],
      writes: [...(sealed ? [] : view.writes), ...all.flatMap((one) => one.writes)],
      covers: [...view.covers, ...standIns],
      network: ownNetwork ? allowNet : "all",
      hostNames: all.flatMap((one) => one.hostNames),
      limits: place.limits,
    });
    endings.push(sandbox.close);
    if (!ownNetwork) endings.push(joinSharedNetwork(sandbox));
    for (const { start } of all) await start(sandbox, variables);

    const variablesIn = (cwd = "."): NodeJS.ProcessEnv => folderVariables(path.resolve(folder, cwd), variables);
    return {
      folder,
      scratch: sandbox.scratch,
      prepare: all.flatMap((one) => one.prepare),
      variablesIn,
      exec: (script, { cwd = ".", env = variablesIn(cwd), ...limits }) =>
        sandbox.run(script, { ...limits, cwd: path.resolve(folder, cwd), env, signal }),
      explain: (output) =>
        explainFailure(
          output,
          place,
          all.flatMap((one) => one.missing),
        ),
      isOpen: sandbox.isOpen,
      close,
    };
  } catch (thrown) {
    await close();
    throw thrown;
  }
}

const nothing: Required<Provision> = {
  ...{ reads: [], writes: [], hostNames: [], variables: {}, files: {}, prepare: [], missing: [] },
  start: async () => {},
  close: async () => {},
};

/** Which form a site's environments take. A model's code runs unconfined only where the user has said so. */
export async function placeOf(site: Site): Promise<Place> {
  const obstacle = site.sandbox ? await findObstacle() : undefined;
  if (obstacle && site.byModel) throw refuseUnconfined(obstacle);
  const confined = site.sandbox && obstacle === undefined;
  if (site.offline && !confined) {
    const fix = obstacle ? `leave out --offline, or ${obstacle.fix}` : "leave out --offline or --no-sandbox";
    throw new Refusal(error("no_sandbox", "only the sandbox can cut the gates' network, and there is none", { fix }));
  }
  const allowNet = site.offline ? [] : site.allowNet;
  return { ...site, allowNet, confined, ownNetwork: confined && !allowNet?.includes("all") };
}

/** A copy is given the files. In the user's own folder they can only cover what is there. */
function placeFiles({ root, folder }: Place, files: Record<string, string>): Required<SandboxOptions>["covers"] {
  return Object.entries(files).flatMap(([name, text]) => {
    const file = path.resolve(folder, name);
    if (folder === root) return existsSync(file) ? { file, source: keepText(root, text) } : [];
    const parent = path.dirname(file);
    const isAbove = isWithin(parent, folder) && realpathSync(parent) === parent;
    if (!isAbove && pathInside(folder, parent) === undefined) return [];
    mkdirSync(parent, { recursive: true });
    // The project's code may have left a link here, to a file of the user's.
    rmSync(file, { force: true, recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return [];
  });
}

function keepText(root: string, text: string): string {
  const file = path.join(projectCacheFolder(root, "covers"), hashOf(text));
  if (!existsSync(file)) writeAtomically(file, text);
  return file;
}

/** The copy, the objects that it borrows, the toolchains and what the user allows. Nothing else of their checkout. */
async function viewOf(place: Place, variables: NodeJS.ProcessEnv) {
  const { root, folder, allowRead = [] } = place;
  const allowed = allowRead.map((file) => path.resolve(root, file));
  const toolchains = toolchainReads(variables).filter((file) => !isWithin(file, root));
  if (folder === root) {
    const view = await viewInPlace(place, keepText(root, ""));
    return { ...view, reads: [...view.reads, ...toolchains, ...allowed] };
  }
  const repository = await locateRepository(root);
  const { top, commonDir } = repository;
  const copyTop = topOf(folder, repository);
  const objects = objectFolders(path.join(commonDir, "objects"));
  return { reads: [...objects, ...toolchains, ...allowed], writes: [copyTop], covers: [{ file: top }] };
}

/** The user's repository may itself borrow from others. */
function objectFolders(objects: string): string[] {
  const alternates = path.join(objects, "info/alternates");
  const others = existsSync(alternates) ? readFileSync(alternates, "utf8").split("\n").filter(Boolean) : [];
  return [objects, ...others.map((other) => path.resolve(objects, other))];
}

const refusal =
  /\b(ECONNREFUSED|ENETUNREACH|EAI_AGAIN|ENOTFOUND|UnknownHostException)\b|connection refused|connect call failed|can(no|')t connect|can't reach|network is unreachable|fetch failed|in name resolution|could not resolve host/i;

function explainFailure(output: string, { ownNetwork }: Place, [missing]: Cause[]): Cause | undefined {
  const browser = explainLackOfBrowser(output);
  if (browser) return browser;
  if (missing && refusal.test(output)) return { ...missing, isLack: true };
  if (missing || !ownNetwork || !refusal.test(output)) return missing;
  return {
    message: "a connection seems to have been refused, and tests reach no address outside their own environment",
    fix: "if they must, open that address with --allow-net HOST[:PORT]",
  };
}
