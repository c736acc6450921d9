import type { GateName } from "../formats/verdict.js";
import type { TestStyle } from "../languages/test-writing.js";
import type { ProjectFiles } from "../workspace/project-files.js";

export interface RunnerSetting {
  gate: Gate;
  /** The user's project, of which `projectFolder` may be a copy. */
  root: string;
  projectFolder: string;
  /** Where the command runs: the suite's folder. Paths in `only` and in a report start here. */
  folder: string;
  /** Empty, writable by the gate, and removed after it. */
  scratch: string;
  only?: string[];
  /** Of the tests in `only`, these are enough. A runner that cannot choose runs them all. */
  tests?: Pick<TestResult, "file" | "suite" | "name">[];
  /** The run may end at its first failure. */
  stopsAtFailure?: boolean;
  /** A browser test that takes longer has failed, and is not retried. */
  testSeconds?: number;
}

/** Makes one test runner say how each test ended. */
export interface Runner {
  name: string;
  /** @internal These write the same records, so one gate can hold several of them, as a monorepo's does. */
  sharesRecords?: boolean;
  /** The command that runs this project's tests, where no script says. */
  detect?(project: ProjectFiles): Promise<string | undefined>;
  /** @internal The command for a project that has no test yet, and a file that shows the project to be of its kind. */
  firstTest?: { command: string; sign: RegExp };
  /** The names of the files that decide how it runs, and its key in package.json. */
  settings?: { files: RegExp; manifestKey?: string };
  /** @internal For the planner's skeleton of a test file. */
  style?: TestStyle;
  /** @internal Its tests are named like functions, not by a title. */
  namesAreIdentifiers?: boolean;
  /** @internal Tests may import it though the project never declares it. */
  isAssumed?: boolean;
  /** @internal It also reports code with no tests that does not compile. */
  buildsUntestedCode?: boolean;
  /** @internal It is reached through variables or PATH, so also behind make or a shell script. */
  seesThroughWrappers?: boolean;
  /** @internal Options without which its tests do not pass. The project's own command lends them to a detected one. */
  neededOptions?: RegExp;
  /** Whether a simple command, as shell words, starts this runner. */
  recognises?(words: string[]): boolean;
  /** What the command prints when the runner is not installed. */
  notInstalled?: RegExp;
  /** Whatever this adds must not reach the processes that tests start. */
  instrument(invocation: Invocation, setting: RunnerSetting): Invocation;
  /** Undefined when the runner never got as far as reporting. */
  readReport(setting: RunnerSetting, output: string): Promise<TestReport | undefined>;
}

/** A command that must succeed. Plain data, so it can be compared and be part of a cache key. */
export interface Gate {
  name: GateName;
  /** Tells it from the project's other gates of this `name`. */
  suite?: string;
  /** Where `script` runs, unless that is the project's top. */
  folder?: string;
  /** As a person types it at the project's top: `npm test`, `cd web && npm test`. */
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
  /** The `suite` of the gate that ran it. */
  ranIn?: string;
  /** The test file that was run. */
  file?: string;
  line?: number;
  /** With `line`, the call that declared it. The rows of a table share both. */
  column?: number;
  /** Project files that the failure passed through, innermost first. */
  implicated?: string[];
  /** It failed at first; `status` is that of the second run. */
  passedOnRetry?: boolean;
  /** Where it drives a running application: whether it opened a page in a browser, or only called the server. */
  through?: "page" | "server";
  /** @internal It never ended, and was stopped. */
  hung?: boolean;
  /** @internal The hash of a picture of the page as the test left it. */
  view?: string;
  /** @internal That page in words, if the test failed. It is the application's text, so nothing is concluded from it. */
  page?: string;
  /** How long it took, where the runner says. */
  milliseconds?: number;
  /** It ran at some time between these two, in milliseconds since the epoch. */
  during?: [from: number, to: number];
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

export interface Invocation {
  script: string;
  env: NodeJS.ProcessEnv;
}
