import type { Limits, Sandbox } from "./sandbox/sandbox.js";

/** What the user lets a project's code do. It comes from flags, variables and their config, never from the project. */
export interface Permissions {
  /** Confine it, where this system can. */
  sandbox: boolean;
  /** No installs, and no allowed address. */
  offline?: boolean;
  /** `HOST[:PORT]` addresses that it may reach, or `all`. */
  allowNet?: string[];
  /** Files and folders that it may read, secret ones too. A relative path starts at the project. */
  allowRead?: string[];
  /** Names of variables that it gets as they are. */
  passEnv?: string[];
  limits?: Limits;
}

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
  /** Runs once the sandbox is up, with all the environment's variables. */
  start?(sandbox: Sandbox, variables: NodeJS.ProcessEnv): Promise<void>;
  /** Runs after the sandbox has closed, also when `start` failed. */
  close?(): Promise<void>;
}
