import type { Criterion, OldCodeResult } from "../formats/verdict.js";
import type { Change } from "../workspace/list-changes.js";
import type { Links } from "./criteria/link-tests.js";
import type { GateOptions } from "./gate-options.js";
import type { GateRun, Rules, TestResult } from "./gates/gate.js";
import type { HarnessEdit } from "./suite/list-harness-edits.js";

export interface VerifyOptions extends GateOptions {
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
  /** For repairs: run the changed test files first, and go no further once a test fails. */
  failFast?: boolean;
  /** Told, in words for a person, what is being run next. */
  onStage?(message: string): void;
}

export type { OldCodeResult };

/** A test of the base, and what became of it. */
export interface OldTest {
  /** As it ran on the base. */
  test: TestResult;
  /** Its result on the new code, as the base wrote it. Absent when it did not run. */
  asWritten?: TestResult;
  /** Its result as the change has it. */
  now?: TestResult;
  /** Why its file did not load on the new code. */
  loadFailure?: { output: string; implicated?: string[] };
  /** Its file or a helper was edited only to follow moved or renamed code, and with no other edit it passes. */
  followsImports: boolean;
  /** Its text is kept, and loads only with the change's test settings or helpers. */
  needsNewHarness: boolean;
}

/** All that was observed. Checks are pure functions of it. */
export interface Evidence extends VerifyOptions {
  changes: Change[];
  /** What changed elsewhere in the repository. It is looked for only when nothing in the project did. */
  changedBeside?: string[];
  /** The changes since `criteriaBase`, else the same as `changes`. */
  criteriaChanges: Change[];
  /** Every file of the judged tree. */
  files: ReadonlySet<string>;
  linksOut: string[];
  harnessEdits: HarnessEdit[];
  /** The rules that were applied, those of the base, and those that the change would have. */
  rules: Rules;
  baseRules: Rules;
  changedRules: Rules;
  baseRuns: GateRun[];
  /** The gates on the change, less the failures that a sprint may leave to a later one. */
  runs: GateRun[];
  /** The change's tests that had not already passed on the base. Only these belong to a criterion by name. */
  newTests: TestResult[];
  links: Links;
  /** The change's tests that the base did not have at all. */
  addedTests: TestResult[];
  onOldCode: ReadonlyMap<TestResult, OldCodeResult>;
  /** Absent when a repair stopped early. */
  oldTests?: OldTest[];
}
