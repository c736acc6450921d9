// What each stage of gathering evidence knows. The next one is given all of it.
import type { OldCodeResult } from "../formats/verdict.js";
import type { TestResult } from "../runners/runner.js";
import type { Change } from "../workspace/list-changes.js";
import type { Links } from "./criteria/link-tests.js";
import type { GateRun, Rules } from "./gates/gate.js";
import type { ProofOptions } from "./judgement.js";
import type { Memory } from "./memory.js";
import type { HarnessEdit } from "./suite/list-harness-edits.js";

/** The change, and what can be known of it with nothing run. */
export interface Subject extends ProofOptions {
  memory: Memory;
  changes: Change[];
  /** What changed elsewhere in the repository. It is looked for only when nothing in the project did. */
  changedBeside?: string[];
  /** Every file of the judged tree. */
  files: ReadonlySet<string>;
  harnessEdits: HarnessEdit[];
  /** In a set-up: the folders whose dependencies no lockfile fixes. */
  unlocked?: string[];
  /** The rules as the base's files have them, and as the change's do. */
  writtenRules: Rules;
  changedRules: Rules;
}

/** What the gates said. */
export interface Observed {
  /** The rules that were applied, and those of the base that count. */
  rules: Rules;
  baseRules: Rules;
  /** A test that passes as written on the new code may be taken to have passed here, and not have been run. */
  baseRuns: GateRun[];
  /** The gates on the change, less the failures that a sprint may leave to a later one. */
  runs: GateRun[];
  /** The same with those failures. */
  allRuns: GateRun[];
  /** Suites that count as none, since they reach no test on the base either. */
  unstarted?: GateRun[];
  linksOut: string[];
  /** A repair goes no further once a gate fails. */
  stopped: boolean;
}

/** Which tests speak for the change. */
export interface Linking {
  /** The changes since `criteriaBase`, else the same as `changes`. */
  criteriaChanges: Change[];
  /** The change's tests that had not already passed on the base. Only these belong to a criterion by name. */
  newTests: TestResult[];
  /** The change's tests that the base did not have at all. */
  addedTests: TestResult[];
  links: Links;
  /** The criteria's passing tests or, with no criteria, the new and changed ones. */
  linkedTests: TestResult[];
}

/** All that is known before the tests are tested. */
export interface Tried extends Subject, Observed, Linking {
  onOldCode: ReadonlyMap<TestResult, OldCodeResult>;
  /** The `view` that each browser test had there. */
  oldViews?: ReadonlyMap<TestResult, string | undefined>;
  /** The tests that fail only on `specBase`, since an earlier sprint met their criterion. */
  metEarlier?: ReadonlySet<TestResult>;
  /** Absent when a repair stopped early. */
  oldTests?: OldTest[];
}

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
  /** What the runner said, if it stopped before any test of the run that was to show this one as written. */
  stoppedBy?: string;
  /** Its file or a helper was edited only to follow moved or renamed code, and with no other edit it passes. */
  followsImports: boolean;
  /** Its text is kept, and loads only with the change's test settings or helpers. */
  needsNewHarness: boolean;
  edit?: TestEdit;
  /** Changed files outside the tests' folders that it reads, and with whose old content it fails. */
  goldenFiles?: string[];
}

/** Why an old test no longer runs as it was written, though nobody changed what it expects. */
export type Upkeep = "renamed" | "helper_followed" | "went_with_code";

/** What the text says became of an old test, where the runs leave a question. */
export interface TestEdit {
  upkeep?: Upkeep;
  /** Its own text is as it was. */
  isUnedited?: boolean;
  /** The first line that it lost and the first that it gained, an assertion if there is one. */
  shown?: { was: string; is?: string };
  /** It is gone, and this new test of its file has all its assertions. */
  renamedTo?: string;
  /** How many of its assertions are gone from its file, and how many it had. */
  lost?: { count: number; of: number };
}
