export interface GateOptions {
  /** Confine writes to the folder under test, where the system can. */
  sandbox: boolean;
  /** Names of environment variables that gates get besides the harmless ones. */
  passEnv?: string[];
  /** Ends the running gate, and rejects with the signal's reason. */
  signal?: AbortSignal;
  onNotice?(message: string): void;
  /** Called as each gate starts. */
  onGate?(command: string): void;
}
