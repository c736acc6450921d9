import type { Permissions } from "../config/settings.js";
import type { Needs } from "./needs.js";
import type { Sandbox } from "./sandbox/sandbox.js";

/** The project for which an environment is being opened. */
export interface Site extends Permissions {
  /** The user's project. */
  root: string;
  /** A copy of it or, to run in place, the same. */
  folder: string;
  /** Whether a model wrote some of the code. The user's own tree may see the secrets that `carry` names. */
  byModel?: boolean;
  signal?: AbortSignal;
  onNotice?(message: string): void;
}

/** A site, once it is known how its sandbox will be. */
export interface Place extends Site {
  confined: boolean;
  /** False when it shares this machine's network, where a port may be taken and a name cannot be added. */
  ownNetwork: boolean;
}

/** What one concern, such as packages or services, adds to an environment. Later ones beat earlier ones. */
export interface Provision {
  reads?: string[];
  writes?: string[];
  hostNames?: string[];
  variables?: NodeJS.ProcessEnv;
  /** Files that the code sees, by their paths from `folder`. The user's own are never written. */
  files?: Record<string, string>;
  /** The commands that ready its services' data. */
  prepare?: Needs["prepare"];
  /** What it could not provide. That matters only if the tests then fail. */
  missing?: Cause[];
  /** Runs once the sandbox is up, with all the environment's variables. */
  start?(sandbox: Sandbox, variables: NodeJS.ProcessEnv): Promise<void>;
  /** Runs after the sandbox has closed, also when `start` failed. */
  close?(): Promise<void>;
}

/** A fault of the environment, not of the code. */
export interface Cause {
  message: string;
  fix: string;
  /** This machine lacks a program. */
  isLack?: boolean;
  /** That program, if it is one of Playwright's. */
  browser?: string;
}
