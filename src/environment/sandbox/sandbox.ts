/** Where processes run: inside bubblewrap, or unconfined. Whatever was started in it ends with it, however we end. */
export interface Sandbox {
  /** Whether it limits what is read, written and called. */
  confined: boolean;
  /** Whether it has a loopback of its own, on which no port is taken. */
  ownNetwork: boolean;
  /** Empty at first, writable, at the same path inside and out, and removed at the end. */
  scratch: string;
  /** Starts a shell script in a process group of its own. */
  start(script: string, options: StartOptions): Started;
  /** The same, to its end. Cancelling rejects. */
  run(script: string, options: RunOptions): Promise<ProcessResult>;
  /** Ends what finished commands left running. */
  endLeftovers(): Promise<void>;
  /** False once it is closed, or something inside has killed it. */
  isOpen(): boolean;
  close(): Promise<void>;
}

export interface SandboxOptions {
  confined: boolean;
  /** Readable at their own paths, besides the system. What does not exist is skipped. */
  reads: string[];
  writes: string[];
  /** Files that show another's content inside, and folders that are empty there. Only a confined sandbox has them. */
  covers?: { file: string; source?: string }[];
  /** The `HOST[:PORT]` addresses that can be reached besides its own loopback, or this machine's whole network. */
  network: string[] | "all";
  /** Further names of its own loopback, such as `postgres`. */
  hostNames?: string[];
  limits?: Partial<Limits>;
}

/** For all its processes together. */
export interface Limits {
  memoryMb: number;
  processes: number;
}

export interface StartOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** How it is asked to stop, a moment before it is killed. */
  stopSignal?: NodeJS.Signals;
  /** For a server that refuses root. Inside bubblewrap nobody is root, and this is ignored. */
  user?: { uid: number; gid: number };
  /** What it leaves running in the background lives until the sandbox closes. */
  leavesRunning?: boolean;
  /** A lower limit on the sandbox's memory, while this runs. */
  memoryMb?: number;
}

export interface RunOptions extends StartOptions {
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export interface Started {
  ended: Promise<ProcessResult>;
  /** What it has printed so far. */
  output(): string;
  stop(): void;
}

export interface ProcessResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** Both streams as they came. Past the cap, only the start and the end. If a limit stopped it, the last line says so. */
  output: string;
  /** The most memory that the sandbox was seen to hold meanwhile. */
  peakMb: number;
}

/** The shell's exit code for a program that is not there. */
export const commandNotFound = 127;
