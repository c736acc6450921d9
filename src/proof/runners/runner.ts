import type { Gate, TestReport } from "../gates/gate.js";
import type { Invocation } from "../gates/run-script.js";

export interface RunnerSetting {
  gate: Gate;
  /** The user's project, of which `folder` may be a copy. */
  root: string;
  folder: string;
  /** Empty, writable by the gate, and removed after it. */
  scratch: string;
  only?: string[];
}

/** Makes one test runner say how each test ended. */
export interface Runner {
  name: string;
  /** These write the same records, so one gate can hold several of them, as a monorepo's does. */
  isJavaScript?: boolean;
  /** Whether a simple command, as shell words, starts this runner. */
  recognises?(words: string[]): boolean;
  /** What the command prints when the runner is not installed. */
  notInstalled?: RegExp;
  /** Whatever this adds must not reach the processes that tests start. */
  instrument(invocation: Invocation, setting: RunnerSetting): Invocation;
  /** Undefined when the runner never got as far as reporting. */
  readReport(setting: RunnerSetting): Promise<TestReport | undefined>;
}
