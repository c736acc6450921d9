import {
  type Check,
  type Criterion,
  type CriterionResult,
  type DeepFindings,
  type Verdict,
  verdictOf,
} from "../formats/verdict.js";
import type { GateOptions, GateSummary } from "./gates/gate.js";
import type { Memory } from "./memory.js";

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
  /** The project's git hook that refused. `commit-msg` finds fault with the claim's summary, and with no file. */
  hook?: "pre-commit" | "commit-msg";
  /** Project files that the failure points at: the test's own file first, then those named in its output. */
  files: string[];
  /** What went wrong, short enough for a prompt, with no timings and no path outside the project. */
  output: string;
  /** For a browser test: the console's errors, and the page's accessibility snapshot. */
  page?: string;
}

/** What the verifier saw. Nothing else may call work done. */
export interface Judgement {
  verdict: Verdict;
  checks: Check[];
  criteria: CriterionResult[];
  gates: GateSummary[];
  /** Empty unless the verdict is FAIL. */
  failures: Failure[];
  /** The added and changed tests that fail on the old code. */
  proving?: string[];
  /** Present when the tests were tested. */
  deep?: DeepFindings;
  /** What proof could not look at, and why. A check that could look at nothing is left out. */
  unexamined?: string[];
  /** The old tests that no longer hold as written, each with its declared reason. Absent when there is none. */
  testsChanged?: { test: string; reason: string; file?: string }[];
  /** In a sprint, the changed files that the suite wrote as it ran. */
  suiteWrote?: string[];
  /** The git tree that was judged. A plan on its own has none. */
  tree?: string;
}

export interface ProofOptions extends GateOptions {
  root: string;
  /** A commit, or the empty tree. */
  base: string;
  tree: string;
  criteria?: Criterion[];
  /** The spec that `criteria` come from, and those of their ids that another spec has too. */
  spec?: { id: string; sharedIds: string[] };
  /** How the change weakened the spec that `criteria` come from. */
  weakened?: string[];
  contract?: { document: unknown; taskId?: string; stages: string[] };
  /** Old tests, by name or file, that the change means to break. */
  testsChanged?: { test: string; reason: string }[];
  /** Tests that the builder says prove each criterion, by name. A link is only a claim. */
  criteriaTests?: { criterion: string; tests: string[] }[];
  allowTestChanges?: boolean;
  allowGateChanges?: boolean;
  /** In a spec run, a test that failed on the base and is not of these criteria may keep failing until the run ends. */
  sprint?: boolean;
  /** For a reopened sprint: the older commit against which its criteria count as new. */
  criteriaBase?: string;
  /** Where the spec began, once other sprints of it have landed. What they already met is proven against it. */
  specBase?: string;
  /** The user's own commit, under the sprints that are yet to be applied. */
  usersBase?: string;
  /** For repairs: run the changed test files first, and go no further once a test fails. */
  failFast?: boolean;
  /** Shared by the judgements of one sprint. */
  memory?: Memory;
  /** Told, in words for a person, what is being run next. */
  onStage?(message: string): void;
}

/** What a builder knows against its own work, such as a step that it skipped. The verifier weighs it with the rest. */
export interface Remark extends Check {
  /** For a FAIL: what to mend. */
  failures?: Failure[];
}

/** Has the work judged as it is now. Given the same work again, it runs nothing. */
export type Judge = (remarks?: Remark[]) => Promise<Judgement>;

/** All that the verifier found, with no verdict yet. */
export type Examination = Omit<Judgement, "verdict">;

/** The one place where checks become a verdict. */
export function decide(examination: Examination, remarks: readonly Remark[] = []): Judgement {
  const checks = [
    ...examination.checks,
    ...remarks.map(({ failures, ...check }): Check => ({ ...check, byBuilder: true })),
  ];
  const failures = [...examination.failures, ...remarks.flatMap((remark) => remark.failures ?? [])];
  return { ...examination, verdict: verdictOf(checks), checks, failures };
}
