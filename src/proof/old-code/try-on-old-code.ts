import { tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { readBytes } from "../../workspace/read-text.js";
import type { OldCodeResult, VerifyOptions } from "../evidence.js";
import type { GateRun, TestResult } from "../gates/gate.js";
import { isTestFile } from "../is-test-file.js";
import { assertsNothing } from "../source/asserts-nothing.js";
import { findTest } from "../source/find-test.js";
import { holdsOnlyTests } from "../source/holds-only-tests.js";
import { listInlineTests } from "../source/list-inline-tests.js";
import { listUpgrades } from "../source/list-upgrades.js";
import { isScript } from "../source/parse-script.js";
import { pairTests } from "../suite/pair-tests.js";
import { filesOf, isFailedAssertion, loadFailuresOf, testsOf } from "../suite/test-results.js";
import { type Bench, withCopy } from "../suite/with-copy.js";
import { servesTests, writeOldCode } from "./write-old-code.js";

interface Trial {
  tree: string;
  changes: readonly Change[];
  tests: readonly TestResult[];
}

/**
 * Tries the criteria's passing tests on the old code. One that passed on the base is tried as it is now written, if
 * its file or a fixture changed, since it may have gained rows or assertions. Any other is left out of the answer.
 */
export async function tryLinkedTests(
  bench: Bench & Pick<VerifyOptions, "onStage">,
  trial: Trial & Record<"newTests" | "suite", readonly TestResult[]>,
): Promise<Map<TestResult, OldCodeResult>> {
  const isNew = new Set(trial.newTests);
  const changeOf = new Map(trial.changes.map((change) => [change.file, change]));
  const suiteFiles = new Set(trial.suite.map(({ file }) => file));
  const fixtureChanged = trial.changes.some(
    ({ file, status }) => status !== "deleted" && isTestFile(file) && !suiteFiles.has(file),
  );
  const tests = trial.tests.filter((test) => isNew.has(test) || fixtureChanged || changeOf.has(test.file ?? ""));
  if (tests.length > 0) bench.onStage?.("Trying the new tests on the old code");
  const results = await tryOnOldCode(bench, { ...trial, tests });
  for (const [test, result] of results) {
    if (isNew.has(test) || result === "fails" || result === "passes") continue;
    // An unedited test gains nothing from a neighbour that does not compile on the old code.
    const { before = "", after = "" } = changeOf.get(test.file ?? "") ?? {};
    const [was, is] = [before, after].map((source) => codeOf(findTest(source, test.name)?.text));
    if (was === is) results.delete(test);
  }
  return results;
}

/** Without layout, and without what follows the test's end: the next one's comments and attributes. */
function codeOf(text = ""): string {
  return text.replace(/^[ \t]*(?:\/\/|#|@).*/gm, "").replace(/[\s}]+/g, "");
}

/**
 * Runs passing tests on the code of `bench.base`, with the names that the change adds declared but empty.
 * A test that only crashes there gets a second run with inert results: tripping over `undefined` is no assertion.
 */
async function tryOnOldCode(bench: Bench, trial: Trial): Promise<Map<TestResult, OldCodeResult>> {
  const suiteFiles = new Set(trial.tests.map(({ file }) => file));
  const sources = trial.changes.filter((change) => !servesTests(change.file) && !holdsOnlyTests(change, suiteFiles));
  const inline = new Set(trial.tests.filter(isInside(sources)));
  const results = await runOnOldCode(
    bench,
    { ...trial, tests: trial.tests.filter((test) => !inline.has(test)) },
    sources,
  );
  if (listUpgrades(trial.changes).length > 0) {
    for (const [test, result] of results) {
      if (result !== "passes") continue;
      const { stdout } = await tryGit(bench.root, ["cat-file", "blob", `${trial.tree}:./${test.file}`]);
      if (!assertsNothing(test, stdout.toString())) results.set(test, "passes_on_upgrades");
    }
  }
  for (const test of inline) results.set(test, "in_source");
  return results;
}

/** Some runners, such as cargo's, do not say which file a test is in. */
function isInside(sources: readonly Change[]): (test: TestResult) => boolean {
  const files = new Set(sources.map(({ file }) => file));
  const written = sources.flatMap(({ file, after }) => listInlineTests(file, after)).join("\n");
  return ({ file = "", name }) =>
    files.has(file) || (!isTestFile(file) && written.includes(`fn${name.split("::").at(-1)}(`));
}

async function runOnOldCode(
  bench: Bench,
  { tree, changes, tests }: Trial,
  sources: readonly Change[],
): Promise<Map<TestResult, OldCodeResult>> {
  if (tests.length === 0 || sources.length === 0) return new Map(tests.map((test) => [test, "passes"]));
  const emptied = new Set(sources);
  const carried = changes.filter((change) => !emptied.has(change)).map(({ file }) => file);

  return withCopy(bench, { tree: bench.base, installFor: tree }, async ({ folder, run }) => {
    await overlayFiles(bench.root, { folder, tree, files: carried });
    const results = new Map<TestResult, OldCodeResult>();
    let undecided = tests;
    for (const returns of ["nothing", "inert"] as const) {
      if (undecided.length === 0) break;
      writeOldCode(folder, sources, returns);
      const runs = await run({ only: filesOf(undecided) });
      const twins = pairTests(undecided, testsOf(runs));
      undecided = undecided.filter((test) => {
        const twin = twins.get(test);
        const asserted = isFailedAssertion(twin);
        results.set(test, asserted ? "fails" : resultOf(test, twin, runs, folder));
        return !asserted && twin?.status !== "passed" && canBeEmptied(test);
      });
    }
    return results;
  });
}

function resultOf(test: TestResult, twin: TestResult | undefined, runs: GateRun[], folder: string): OldCodeResult {
  if (twin?.status === "passed") return "passes";
  if (twin?.status === "failed") {
    return test.file && assertsNothing(test, readBytes(folder, test.file)?.toString()) ? "asserts_nothing" : "fails";
  }
  const broke = loadFailuresOf(runs).length > 0 || runs.some(({ outcome }) => outcome === "failed");
  return !twin && broke && !canBeEmptied(test) ? "does_not_compile" : "does_not_run";
}

function canBeEmptied({ file }: TestResult): boolean {
  return file === undefined || isScript(file) || file.endsWith(".py");
}
