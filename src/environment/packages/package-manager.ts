import type { Place, Provision } from "../provision.js";
import type { Manifests } from "./manifests.js";

/** One program that installs dependencies. A new one is a file, and a line in `index.ts`. */
export interface PackageManager {
  name: string;
  ecosystem: Ecosystem;
  /** What a builder types for it. */
  programs: string[];
  /** Starts it where it is not on PATH. */
  launcher?: string;
  lockfiles: string[];
  /** Whether a folder with no lockfile is its own. If none says so, it is the ecosystem's last manager's. */
  claims?(manifests: Manifests, folder: string): boolean;
  /** Its options that name the folder to work in. */
  folderOption?: RegExp;
  /** What a typed command asks for, or undefined if it needs no registry. */
  interpret(args: string[]): Request | undefined;
  /** Runs a request's `lock` in the stage. It edits manifests and the lockfile, and runs no package's code. */
  lock?(stage: Stage, args: string[]): Promise<void>;
  /** Leaves the dependencies in the stage or in the ecosystem's cache. */
  install(stage: Stage, options: InstallOptions): Promise<void>;
  /** For what no manifest names: fetches it, and returns the script that puts it in the copy's `folder`. */
  add?(stage: Stage, args: string[], copy: { top: string; folder: string; known: string[] }): Promise<string>;
  /** It has no lockfile, so it adds to what the user has installed. */
  addsToUsers?: boolean;
  /** How it says that the lockfile does not fit the manifest, and the command that mends that. */
  stale?: { output: RegExp; fix: string; isEvident?(root: PackageRoot): boolean };
  /** The command that brings the lockfile up to date, for a manager that has no `stale`. */
  relock?: string;
}

/** What the managers of one language share. */
export interface Ecosystem {
  /** Paths of the files that say what to install. No other file of a tree is ever beside a manager that has network. */
  manifests: RegExp;
  /** Paths of the managers' own settings. They are taken from the base, never from a change. */
  settings?: RegExp;
  /** Paths of source files that a manager reads, but does not run, to edit a manifest. */
  sources?: RegExp;
  registries: Registries;
  /** The folder of the package that a file declares, if it declares one. */
  folderOf(file: string): string | undefined;
  /** Globs for the folders that are installed together with this one. */
  members?(manifests: Manifests, folder: string): string[];
  /** The parts of the manifests that decide what is installed: no version, script or layout. */
  needs(root: Omit<PackageRoot, "needs" | "key">): string[];
  /** Dependencies lie in a cache, not in the project. */
  isInCache?: boolean;
  /** The names of those of a folder's entries that hold installed dependencies. */
  installedIn(folder: string): string[];
  /** Whether the user has installed something for the package in this folder of theirs. */
  isInstalled(folder: string): boolean;
  /** Commands that need its dependencies. */
  commands: RegExp;
  /** Whether a command that printed this lacked a dependency. */
  isLacking(output: string, root: PackageRoot): boolean;
  /** A manifest as a manager may see it, and back. */
  disarm?(file: string, text: string, base: Manifests): string;
  rearm?(text: string): string;
  /** Gives a copy's folder what the user has installed outside their project. */
  borrow?(usersFolder: string, folder: string): void;
  /** The project's own part of an install. It runs in each copy, from the root's folder. */
  finish?(root: PackageRoot, site: { root: string }): string[];
  /** For an environment whose packages of this ecosystem are in these folders, given from the project's. */
  provide(place: Place, folders: string[]): Provision;
}

export interface Registries {
  defaults: string[];
  /** The user's settings and credentials. */
  files(): string[];
  /** Names of the variables that hold the same. */
  variables: RegExp;
}

/** A folder whose dependencies are installed as one: a package, or a workspace. Paths start at the repository's top. */
export interface PackageRoot {
  manager: PackageManager;
  folder: string;
  members: string[];
  lockfile?: string;
  manifests: Manifests;
  needs: string[];
  /** The same for two trees that ask for the same dependencies. */
  key: string;
}

export interface Request {
  /** The arguments that bring the manifest and the lockfile up to date. Without them, the lockfile must fit. */
  lock?: string[];
  /** It names no package, so there is nothing to do while the manifests are as they were. */
  isPlain?: boolean;
  /** Options that choose among optional dependencies. */
  selects?: string[];
  /** Arguments for the `add` of the ecosystem's manager that has one. */
  adds?: string[];
  /** The typed command itself runs afterwards, with no network. */
  thenRuns?: boolean;
}

export interface InstallOptions {
  /** Exactly as the lockfile says. */
  frozen: boolean;
  selects: string[];
  /** Needs that the user's own install is taken to meet. */
  known: string[];
}

/** A private folder that holds a tree's manifests, and none of its code. */
export interface Stage {
  root: PackageRoot;
  base: Manifests;
  top: string;
  /** Where the root is in the stage, and in the user's checkout. */
  folder: string;
  usersFolder: string;
  usersTop: string;
  confined: boolean;
  /** A folder for this project that only `fetch` can write. */
  cache(name: string): string;
  /** Runs a manager with its registries and credentials, and returns its output. A failure is an InstallFailure. */
  fetch(words: string[], options?: StageOptions): Promise<string>;
  /** Runs packages' own code, with neither. */
  build(script: string, options?: StageOptions): Promise<string>;
  notify(message: string): void;
}

export interface StageOptions {
  variables?: NodeJS.ProcessEnv;
  reads?: string[];
}

/** Its message is for whoever asked for the install, a builder included. */
export class InstallFailure extends Error {
  constructor(
    message: string,
    readonly isStale = false,
  ) {
    super(message);
  }
}

const notAName =
  /:\/\/|^(git|github|gitlab|bitbucket|gist|exec)[+:@]|@(git|github|exec)[+:]|^[/~]|\.(tgz|tar\.gz|whl)$/;

/** Typed arguments, if they hold only these options, and packages' names and versions. */
export function checkArguments(args: string[], options: RegExp): string[] {
  for (const word of args) {
    if (word.startsWith("-") && !options.test(word.replace(/=.*/s, "")))
      throw new InstallFailure(`${word} cannot be given to an install here. Leave it out.`);
    if (notAName.test(word))
      throw new InstallFailure(`${word} cannot be installed here. Name a package of the registry, and its version.`);
  }
  return args;
}

/** The words that are not options, nor the values of those in `withValue`. */
export function operandsOf(args: string[], withValue?: RegExp): string[] {
  return args.filter((word, index) => !word.startsWith("-") && !withValue?.test(args[index - 1] ?? ""));
}
