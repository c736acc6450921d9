import type { Needs } from "../../environment/needs.js";
import type { Cause, Site } from "../../environment/provision.js";
import type { GateName } from "../../formats/verdict.js";
import { playwright } from "../../runners/playwright.js";
import type { Gate, LoadFailure, TestResult } from "../../runners/runner.js";
import { mapCommands } from "../../runners/shell-commands.js";

/** How a revision or a folder wants to be judged. Plain data. */
export interface Rules {
  /** In the order in which they run: build, typecheck, lint, test. Each test gate is a suite. */
  gates: Gate[];
  /** Cypress's tests, which were found and are no gate. */
  leftOut?: LeftOutSuite[];
  /** Only where `gates` has no test gate: the one that will be detected once the project has its first test. */
  firstTestGate?: Gate;
  knownFailures: string[];
  carry: string[];
  needs: Needs;
  /** The configured command that installs dependencies. Without it, each lockfile says how. */
  setup?: string;
  timeoutSeconds: number;
  /** Whether a sprint's commit holds the record of its proof. */
  recordProofs: boolean;
}

export interface LeftOutSuite {
  folder: string;
  script: string;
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
  peakMb?: number;
  /** What its environment lacked or forbade, if it failed and that may be why. */
  cause?: Cause;
  /** Of the files that were watched, those that it was seen not to read, and those that it wrote. */
  unread?: string[];
  wrote?: string[];
  /** Where connections were watched: whether there was one to a server that the tests started. */
  reachedServer?: boolean;
}

export interface GateRunOptions extends GateOptions {
  /** The user's project. The folder is either a copy of it or, to run in place, the same. */
  root: string;
  /** A lower limit than the environment's own. */
  memoryMb?: number;
  /** Of the test files that the gate would run, only these. Typecheck and lint are then left out; build is not. */
  only?: string[];
  /** Of their tests, only these, where the runner can choose; others may run too. Without `only`, their files are that. */
  tests?: readonly TestResult[];
  /** A suite may end at its first failure, and then says nothing of the tests after it. */
  stopsAtFailure?: boolean;
  /** A lower limit for each suite alone, which leaves the build and the migrations their time. */
  suiteSeconds?: number;
  /** The limit for each browser test, which otherwise waits long for what a page lacks. */
  testSeconds?: number;
  /** Python may keep its bytecode for the next run in this folder, since no edit will come within the same second. */
  keepsBytecode?: boolean;
  /** Run the files of failed tests once more, to tell a flaky test from a broken one. Off by default. */
  retry?: boolean;
}

export interface GateOptions extends Omit<Site, "root" | "folder"> {
  /** Also test the tests. */
  deep?: boolean;
  /** The change is an empty project's first, and sets its rules. The tests of one that `serves` must reach it. */
  setUp?: { serves: boolean };
  /** Called as each gate starts. */
  onGate?(command: string): void;
  /** Judged after ours, wherever a change is verified. */
  ownChecks?: readonly OwnCheck[];
}

/** A caller's own rule. Faults fail the change, and concerns warn. */
export interface OwnCheck {
  name: string;
  check(subject: {
    changes: readonly { file: string; status: "added" | "modified" | "deleted"; before?: string; after?: string }[];
    tests: readonly TestResult[];
  }): OwnFindings | Promise<OwnFindings>;
}

interface OwnFindings {
  faults?: string[];
  concerns?: string[];
}

export function summariseGate({ gate, outcome, milliseconds, tests, loadFailures }: GateRun): GateSummary {
  const count = (wanted: TestResult["status"]) => tests?.filter(({ status }) => status === wanted).length ?? 0;
  return {
    name: gate.name,
    ...(gate.suite !== undefined && { suite: gate.suite }),
    ...(gate.folder !== undefined && { folder: gate.folder }),
    command: gate.command,
    passed: outcome === "passed" && count("failed") === 0 && loadFailures.length === 0,
    milliseconds,
    tests: tests && { passed: count("passed"), failed: count("failed"), skipped: count("skipped") },
  };
}

/** Whether the runner is known to have had nothing to run. Runners disagree on the exit code for that. */
export function ranNoTest({ outcome, tests, loadFailures }: GateRun): boolean {
  const ended = outcome === "passed" || outcome === "failed";
  return ended && loadFailures.length === 0 && tests?.every(({ status }) => status === "skipped") === true;
}

/** Browser tests of which none passes. They often need more than their `webServer`, such as a backend in Docker. */
export function isStuckBrowserSuite({ gate, outcome, tests = [] }: GateRun): boolean {
  return gate.runner === playwright.name && outcome !== "passed" && tests.every(({ status }) => status !== "passed");
}

/** Whether two gates run the same thing, however they are spelled and whichever scripts they go through. */
export function sameGate(a: Gate | undefined, b: Gate | undefined): boolean {
  const essence = (gate: Gate | undefined) =>
    gate && JSON.stringify([mapCommands(gate.script, (words) => words.join(" ")).trim(), gate.runner, gate.junit]);
  // A package that comes or goes changes no gate. What became of its tests is judged elsewhere.
  const packagesAgree = Object.entries(a?.packages ?? {}).every(([key, text]) => (b?.packages?.[key] ?? text) === text);
  return essence(a) === essence(b) && packagesAgree;
}

const failedAssertion = /AssertionError|ERR_ASSERTION|DID NOT RAISE|^(E\s+)?assert\b|Expected values to|\bexpect\(/m;

/** A test that failed on a wrong result, and did not merely crash. */
export function isFailedAssertion(test: TestResult | undefined): boolean {
  return test?.status === "failed" && failedAssertion.test(test.output);
}

export function suiteRunsOf(runs: readonly GateRun[]): GateRun[] {
  return runs.filter(({ gate }) => gate.name === "test");
}

const worstFirst: GateRun["outcome"][] = ["missing", "timed_out", "failed", "passed"];

/** The runs of all suites as one, which has the gate, the outcome and the output of the suite that ended worst. */
export function testRunOf(runs: readonly GateRun[]): GateRun | undefined {
  const suites = suiteRunsOf(runs);
  const [worst] = suites.toSorted((a, b) => worstFirst.indexOf(a.outcome) - worstFirst.indexOf(b.outcome));
  if (worst === undefined || suites.length === 1) return worst;
  return {
    ...worst,
    peakMb: Math.max(...suites.map(({ peakMb = 0 }) => peakMb)) || undefined,
    implicated: suites.flatMap(({ implicated }) => implicated),
    milliseconds: suites.reduce((sum, { milliseconds }) => sum + milliseconds, 0),
    tests: suites.some(({ tests }) => tests) ? testsOf(suites) : undefined,
    loadFailures: loadFailuresOf(suites),
  };
}

export function testsOf(runs: readonly GateRun[]): TestResult[] {
  return suiteRunsOf(runs).flatMap(({ tests = [] }) => tests);
}

export function loadFailuresOf(runs: readonly GateRun[]): LoadFailure[] {
  return suiteRunsOf(runs).flatMap(({ loadFailures }) => loadFailures);
}

/** The files to run for these tests, or undefined (all of them) when the runner does not say where one is. */
export function filesOf(tests: readonly TestResult[]): string[] | undefined {
  const files = tests.flatMap(({ file }) => file ?? []);
  return files.length === tests.length ? [...new Set(files)] : undefined;
}

export function describeTest({ fullName, file, line }: TestResult): string {
  return `"${fullName}"${file ? ` (${file}${line ? `:${line}` : ""})` : ""}`;
}

/** A gate as it was run. */
export interface GateSummary {
  name: GateName;
  suite?: string;
  folder?: string;
  command: string;
  passed: boolean;
  milliseconds: number;
  tests?: { passed: number; failed: number; skipped: number };
}
