import { plainLine } from "../../formats/plain-text.js";
import type { Check, CheckFinding } from "../../formats/verdict.js";
import { isCode, isTestFile } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import { isWithin } from "../../workspace/project-path.js";
import { testBlamer } from "../blame-test.js";
import type { Evidence } from "../evidence.js";
import { failuresOf } from "../gates/failures-of.js";
import {
  filesOf,
  type GateRun,
  type LeftOutSuite,
  ranNoTest,
  suiteRunsOf,
  summariseGate,
  testRunOf,
  testsOf,
} from "../gates/gate.js";
import { isBesideProduct, mayRun } from "../gates/suites.js";
import type { Failure } from "../judgement.js";
import { listImpostors } from "../suite/list-impostors.js";
import { isKnownFailure } from "../suite/tests-named.js";
import type { ProofCheck } from "./check.js";

interface GateEvidence {
  runs: readonly GateRun[];
  knownFailures: readonly string[];
  /** Names of the tests, or test files, that the change adds and the gate did not run. */
  addedButNotRun?: readonly string[];
  /** Failing tests that `knownFailures` names only by coincidence. */
  impostors?: readonly TestResult[];
  /** Changed source files that no suite can reach. */
  uncovered?: readonly string[];
  leftOut?: readonly LeftOutSuite[];
  unstarted?: readonly GateRun[];
}

const maxListed = 5;

export const gatesPass: ProofCheck = {
  judge: (evidence) =>
    judgeGates({
      runs: evidence.runs,
      knownFailures: evidence.rules.knownFailures,
      impostors: listImpostors(evidence),
      addedButNotRun: listUnrunTests(evidence),
      uncovered: listUncovered(evidence),
      leftOut: evidence.rules.leftOut,
      unstarted: evidence.unstarted?.filter((run) => bearsOn(run, evidence)),
    }),
  blame: gateFailures,
};

/** Gates pass when their commands do and no test fails; whatever makes that less certain is a concern. */
export function judgeGates({
  runs,
  knownFailures,
  addedButNotRun = [],
  impostors = [],
  uncovered = [],
  leftOut = [],
  unstarted = [],
}: GateEvidence): Check {
  const name = "gates_pass";
  const testRun = testRunOf(runs);
  const failures = [
    ...failuresOf(runs, knownFailures),
    ...impostors.map(({ fullName, file, output }) => ({
      test: fullName,
      files: file ? [file] : [],
      output: `It only shares its name with a known failure.\n${output}`,
    })),
  ];
  if (failures.length > 0) {
    const lines = new Map(testRun?.tests?.map(({ file, fullName, line }) => [`${file}\0${fullName}`, line]));
    const findings = failures.map((failure): CheckFinding => {
      const [file] = failure.files;
      const line = lines.get(`${file}\0${failure.test}`);
      return { status: "FAIL", message: describe(failure, line), file, line };
    });
    const causes = new Set(
      runs.flatMap(({ cause }) => (cause ? `Perhaps the cause: ${cause.message}; ${cause.fix}` : [])),
    );
    const evidence = [
      list(
        findings.map(({ message }) => message),
        "\n",
      ),
      ...causes,
    ].join("\n");
    return { name, status: "FAIL", evidence, findings: findings.slice(0, maxListed) };
  }

  const named = (wanted: (test: TestResult) => unknown) => testRun?.tests?.filter(wanted).map((test) => test.fullName);
  const concern = (label: string, names: readonly string[] = []) =>
    names.length > 0 && `${label}: ${list(names, ", ")}`;
  const unloaded = testRun?.loadFailures.map(({ file }) => file);
  const concerns = [
    testRun === undefined && "there is no test gate: add tests, or name their command as gates.test in specproof.yaml",
    ...suiteRunsOf(runs).map(
      ({ gate, tests }) =>
        tests === undefined &&
        `${gate.command} gave no per-test results: set gates.test.junit in specproof.yaml to its report's path`,
    ),
    ...unstarted.map(describeUnstarted),
    concern("changed, but no suite covers them (add one under gates.test in specproof.yaml)", uncovered),
    concern(
      "known failures",
      named((test) => test.status === "failed" && isKnownFailure(test, knownFailures)),
    ),
    concern(
      "known not to load",
      unloaded?.filter((file) => knownFailures.includes(file)),
    ),
    concern(
      "passed only on retry",
      named((test) => test.passedOnRetry),
    ),
    concern("added, but did not run", addedButNotRun),
  ].filter((text) => typeof text === "string");
  const notes = leftOut.map(
    ({ folder, script }) =>
      `left out, since Cypress is not run: \`${plainLine(script)}\`${folder === "." ? "" : ` in ${folder}`}`,
  );
  if (concerns.length > 0) return { name, status: "WARN", evidence: [...concerns, ...notes].join("\n") };
  return { name, status: "PASS", evidence: [...runs.map(tally), ...notes].join("; ") };
}

const bearsOn = ({ gate }: GateRun, { changes }: Evidence): boolean =>
  changes.some(({ file }) => isCode(file) && mayRun(gate, file));

const describeUnstarted = ({ gate, output, tests }: GateRun): string => {
  const failed = tests?.find(({ status }) => status === "failed");
  return `${gate.command} ${failed ? "passes" : "reaches"} no test, with the change or without: ${plainLine(failed?.output ?? output, 200)}`;
};

/** A suite that was broken before, and could run none of the changed code, says nothing of the change. */
export function listIdleSuites(evidence: Evidence): string[] {
  return (evidence.unstarted ?? []).filter((run) => !bearsOn(run, evidence)).map(describeUnstarted);
}

function describe({ test, files, output }: Omit<Failure, "kind">, line?: number): string {
  const place = files[0] === undefined ? "" : ` (${files[0]}${line ? `:${line}` : ""})`;
  if (test !== undefined) return `"${plainLine(test)}" fails${place}\n${output}`.trim().replaceAll("\n", "\n  ");
  return (files[0] === undefined || output.includes(files[0]) ? output : `${files[0]}: ${output}`).replaceAll(
    "\n",
    "\n  ",
  );
}

function tally(run: GateRun): string {
  const { command, tests } = summariseGate(run);
  if (tests === undefined) return `${command} passed`;
  const rest = [
    tests.skipped > 0 && `${tests.skipped} skipped`,
    tests.failed > 0 && `${tests.failed} failing as before`,
  ];
  return `${command}: ${[`${tests.passed} passed`, ...rest.filter(Boolean)].join(", ")}`;
}

function list(items: readonly string[], separator: string): string {
  const more = items.length > maxListed ? [`and ${items.length - maxListed} more`] : [];
  return [...items.slice(0, maxListed), ...more].join(separator);
}

const declaresTest = /^[ \t]*(?:(?:await )?(?:test|it)(?:\.\w+)?\(\s*["'`]|(?:async )?def test_)/m;
const holdsSamples = /(^|\/)(_*fixtures_*|testdata)\/|conftest\.py$/;

/** The tests that the change adds and skips, and the test files that it adds where the gate does not look. */
function listUnrunTests({ addedTests, changes, runs }: Evidence): string[] {
  const silent = suiteRunsOf(runs).filter(({ tests }) => tests === undefined);
  const skipped = addedTests.filter(({ status }) => status === "skipped").map(({ fullName }) => fullName);
  const ran = new Set(filesOf(testsOf(runs)));
  const unseen = changes.filter(({ file, status, after = "" }) => {
    if (silent.some(({ gate }) => mayRun(gate, file))) return false;
    return (
      status === "added" && isTestFile(file) && !ran.has(file) && !holdsSamples.test(file) && declaresTest.test(after)
    );
  });
  return ran.size === 0 ? skipped : [...skipped, ...unseen.map(({ file }) => file)];
}

const isSettingOrScript =
  /\.sh$|\.d\.ts$|\.min\.js$|(^|\/)(\.[^/]*|[^/]*\.conf(ig)?\.[^/]*|(setup|manage|noxfile|tasks|fabfile|conf)\.py|(gulp|Grunt)file\.\w+)$/;

/** Changed source code outside every suite's folder, or in a language that no suite there runs. */
function listUncovered({ changes, runs, rules }: Evidence): string[] {
  const suites = suiteRunsOf(runs).map(({ gate }) => gate);
  if (suites.length === 0) return [];
  // A workspace's root reaches all its packages, but has no test for one whose own were left out.
  const isLeftOut = (file: string, suiteFolder = "."): boolean =>
    rules.leftOut?.some(({ folder }) => isWithin(folder, file) && !isWithin(folder, suiteFolder)) ?? false;
  return changes
    .filter(({ file, status }) => status !== "deleted" && isCode(file) && !isTestFile(file))
    .map(({ file }) => file)
    .filter((file) => !isBesideProduct(file) && !isSettingOrScript.test(file))
    .filter((file) => !suites.some((suite) => mayRun(suite, file) && !isLeftOut(file, suite.folder)));
}

export function gateFailures({ runs, rules, changes, files, criteria = [] }: Evidence): Failure[] {
  // With criteria, a suite with no test is told better by naming the tests that it lacks.
  const telling = runs.filter((run) => !(criteria.length > 0 && ranNoTest(run) && run.outcome !== "timed_out"));
  const liesInTest = testBlamer(changes, files);
  return failuresOf(telling, rules.knownFailures).map((failure) => ({
    ...failure,
    kind: liesInTest(failure) ? "test_does_not_load" : failure.kind,
  }));
}
