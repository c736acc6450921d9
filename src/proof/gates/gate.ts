// The way in, each in the file of its name. Paths are project-relative throughout.
//
//   readRules(root, revision): Promise<Rules>            of a commit or a tree; read-rules.ts
//   readFolderRules(folder): Promise<Rules>              of files on disk; read-rules.ts
//   runGates(folder, rules, options: RunOptions): Promise<GateRun[]>
//   runSetup(folder, rules, options: RunOptions): Promise<string | undefined>    the output, if it failed
//   sameGate(a, b): boolean
//   failuresOf(runs, knownFailures): Failure[]
//   summariseRun(run): GateSummary
//   gatesPass({ runs, knownFailures, excused?, addedButNotRun? }): Check         ../checks/gates-pass.ts
//   overlayFiles(root, { folder, tree, files }): Promise<void>                   ../../workspace/overlay-files.ts
import type { GateName } from "../../formats/verdict.js";
import type { GateOptions } from "../gate-options.js";

/** A command that must succeed. Plain data, so it can be compared and be part of a cache key. */
export interface Gate {
  name: GateName;
  /** As a person types it: `npm test`. */
  command: string;
  /** What is run: `command` with package scripts written out, so that an edit to package.json cannot change it. */
  script: string;
  /** For a script that fans out over a workspace: its packages' scripts, written out likewise. */
  packages?: Record<string, string>;
  /** The adapter that gives per-test results: `node:test`, `pytest`. */
  runner?: string;
  /** Where the command writes JUnit XML, for a runner with no adapter. */
  junit?: string;
}

/** How a revision or a folder wants to be judged. Plain data. */
export interface Rules {
  /** In the order in which they run: build, typecheck, lint, test. */
  gates: Gate[];
  /** Only where `gates` has no test gate: the one that will be detected once the project has its first test. */
  firstTestGate?: Gate;
  knownFailures: string[];
  carry: string[];
  /** Installs dependencies: as configured, else as the lockfile implies. */
  setup?: string;
  timeoutSeconds: number;
}

export interface TestResult {
  /** The enclosing suites or classes, outermost first, without the file. */
  suite: string[];
  name: string;
  /** `suite` and `name`, joined by ` > `. */
  fullName: string;
  /** A to-do and an expected failure count as skipped. */
  status: "passed" | "failed" | "skipped";
  /** Why it failed, fit for a prompt. Empty otherwise. */
  output: string;
  /** The test file that was run. */
  file?: string;
  line?: number;
  /** With `line`, the call that declared it. The rows of a table share both. */
  column?: number;
  /** Project files that the failure passed through, innermost first. */
  implicated?: string[];
  /** It failed at first; `status` is that of the second run. */
  passedOnRetry?: boolean;
}

/** A test file that failed outside its tests: it did not import or parse, or its process ended early. */
export interface LoadFailure {
  file: string;
  output: string;
  implicated?: string[];
}

export interface TestReport {
  tests: TestResult[];
  loadFailures: LoadFailure[];
}

/** Plain data, so it can be cached as JSON. */
export interface GateRun {
  gate: Gate;
  /** How the command ended. `missing`: its program or runner is not installed, so the environment is at fault. */
  outcome: "passed" | "failed" | "timed_out" | "missing";
  /** The command's own output: capped, with no colours and with the folder's path taken out. */
  output: string;
  /** Project files that `output` names, when the gate did not pass. */
  implicated: string[];
  milliseconds: number;
  /** Undefined when there are no per-test results; empty when the runner ran no test. */
  tests?: TestResult[];
  loadFailures: LoadFailure[];
}

export interface RunOptions extends GateOptions {
  /** The user's project. The folder is either a copy of it or, to run in place, the same. */
  root: string;
  /** For a command that a model chose: in the sandbox it has no network, and cannot read these files. */
  untrusted?: { hidden: string[] };
  /** Of the test files that the gate would run, only these. Typecheck and lint are then left out; build is not. */
  only?: string[];
  /** Run the files of failed tests once more, to tell a flaky test from a broken one. Off by default. */
  retry?: boolean;
}
