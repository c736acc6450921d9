import type { Diagnostic } from "../formats/diagnostic.js";
import type { Verdict } from "../formats/verdict.js";
import type { OwnCheck } from "../proof/gates/gate.js";
import type { Runner } from "../runners/runner.js";

export interface ActionOptions {
  /** Where relative paths start. The default is the process's own folder. */
  cwd?: string;
  /** The project's root. The default is the nearest folder at or above `cwd` that looks like one. */
  project?: string;
}

/** What every action returns, and `--json` prints. An action that cannot start throws a Refusal instead. */
export interface Outcome {
  ok: boolean;
  /** 0 done; 1 the work or check failed; 2 refused; 3 waiting for a person. */
  exitCode: 0 | 1 | 2 | 3;
  diagnostics: Diagnostic[];
}

export function outcome(exitCode: Outcome["exitCode"], diagnostics: Diagnostic[] = []): Outcome {
  return { ok: exitCode === 0, exitCode, diagnostics };
}

export function exitCodeOf(verdict: Verdict, strict = false): Outcome["exitCode"] {
  const codes = { PASS: 0, DONE_WITH_CONCERNS: strict ? 1 : 0, FAIL: 1, BLOCKED: 3 } as const;
  return codes[verdict];
}

/** What a program adds to the proof. */
export interface OwnProof {
  /** Tried before ours. */
  ownRunners?: readonly Runner[];
  ownChecks?: readonly OwnCheck[];
}
