import type { Check, CriterionResult, GateName, Verdict } from "../formats/verdict.js";

/** One thing that is wrong, in the form that a repair needs. */
export interface Failure {
  /**
   * `code`: the code is at fault, so far as can be told. `test_does_not_load`: a new test file is broken in itself.
   * `test_proves_nothing`: a criterion has no test, or only tests that the old code passes too.
   */
  kind: "code" | "test_does_not_load" | "test_proves_nothing";
  /** The failing test's full name, where there is one. */
  test?: string;
  /** The test is one of the base that the change bent or dropped, rather than left failing. */
  asWritten?: true;
  /** Project files that the failure points at: the test's own file first, then those named in its output. */
  files: string[];
  /** What went wrong, short enough for a prompt, with no timings and no path outside the project. */
  output: string;
}

/** A gate as it was run. */
export interface GateSummary {
  name: GateName;
  command: string;
  passed: boolean;
  milliseconds: number;
  tests?: { passed: number; failed: number; skipped: number };
}

/** What the verifier saw. Nothing else may call work done. */
export interface Judgement {
  verdict: Verdict;
  checks: Check[];
  criteria: CriterionResult[];
  gates: GateSummary[];
  /** Empty unless the verdict is FAIL. */
  failures: Failure[];
  /** The old tests that no longer hold as written, each with its declared reason. Absent when there is none. */
  testsChanged?: { test: string; reason: string; file?: string }[];
  /** The git tree that was judged. A plan on its own has none. */
  tree?: string;
}
