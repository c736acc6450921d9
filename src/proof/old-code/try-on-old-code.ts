import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { isMigration } from "../../environment/services/migrations.js";
import type { OldCodeResult } from "../../formats/verdict.js";
import type { Emptiness } from "../../languages/emptiness.js";
import { isTestFile, languageOf, languages, listInlineTests } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { pathInside } from "../../workspace/project-path.js";
import { type GateRun, isFailedAssertion, loadFailuresOf, testsOf } from "../gates/gate.js";
import { fingerprintChange } from "../memory.js";
import type { Linking, Observed, Subject } from "../stages.js";
import { pairTests } from "../suite/pair-tests.js";
import { holdsOnlyTests, testFinder } from "../suite/test-text.js";
import { type CopySetting, withCopy } from "../suite/with-copy.js";
import { findTrips, type TripFinder } from "./find-trips.js";
import { listUpgrades } from "./list-upgrades.js";
import { runUntilHung } from "./run-until-hung.js";

interface Trial {
  tree: string;
  changes: readonly Change[];
  tests: readonly TestResult[];
  /** The gates on the new code. */
  onChange: readonly GateRun[];
}

/**
 * Tries the criteria's passing tests on the old code. One that passed on the base is tried as it is now written, if
 * its file or a fixture changed, since it may have gained rows or assertions. Any other is left out of the answer.
 */
export async function tryLinkedTests(linked: Subject & Observed & Linking): Promise<Map<TestResult, OldCodeResult>> {
  const { tree, criteriaBase: base = linked.base, criteriaChanges: changes, newTests, linkedTests } = linked;
  const setting = { ...linked, base };
  const trial = { tree, changes, tests: linkedTests, onChange: linked.allRuns, newTests, suite: testsOf(linked.runs) };
  const isNew = new Set(trial.newTests);
  const changeOf = new Map(trial.changes.map((change) => [change.file, change]));
  const suiteFiles = new Set(trial.suite.map(({ file }) => file));
  const fixtureChanged = trial.changes.some(
    ({ file, status }) => status !== "deleted" && isTestFile(file) && !suiteFiles.has(file),
  );
  const tests = trial.tests.filter((test) => isNew.has(test) || fixtureChanged || changeOf.has(test.file ?? ""));
  if (tests.length > 0) setting.onStage?.("Trying the new tests on the old code");
  const keyOf = await keyTrials(setting, trial, suiteFiles);
  const { onOldCode: known } = linked.memory;
  const tried = await tryOnOldCode(setting, { ...trial, tests: tests.filter((test) => !known.has(keyOf(test))) });
  const results = new Map(tests.map((test) => [test, tried.get(test) ?? known.get(keyOf(test)) ?? "does_not_run"]));
  for (const [test, result] of tried) known.set(keyOf(test), result);
  const [findOld, findNew] = [testFinder(setting.root, setting.base), testFinder(setting.root, trial.tree)];
  for (const [test, result] of results) {
    if (isNew.has(test) || result === "fails" || result === "passes") continue;
    // An unedited test gains nothing from a neighbour that does not compile on the old code.
    if ((await findOld(test))?.code === (await findNew(test))?.code) results.delete(test);
  }
  return results;
}

/** A test fares as it did while all is the same but for other test files, which its own does not name. */
async function keyTrials(
  { root, base }: CopySetting,
  { tree, changes }: Trial,
  suiteFiles: ReadonlySet<string | undefined>,
): Promise<(test: TestResult) => string> {
  const fingerprint = await fingerprintChange(root, base, tree);
  const keys = new Map<string | undefined, string>();
  return ({ file, fullName, line }) => {
    // A Go package's test files are compiled together.
    const text = languageOf(file)?.oldCode?.compiles ? undefined : changes.find((one) => one.file === file)?.after;
    const isAside = (other: string): boolean =>
      other !== file &&
      isTestFile(other) &&
      suiteFiles.has(other) &&
      text?.includes(path.posix.parse(other).name) === false;
    if (!keys.has(file)) keys.set(file, fingerprint(isAside));
    return JSON.stringify([keys.get(file), file, fullName, line]);
  };
}

/**
 * Runs passing tests on the code of `setting.base`, with the names that the change adds declared but empty.
 * A test that only crashes there gets a second run with inert results: tripping over `undefined` is no assertion.
 */
async function tryOnOldCode(setting: CopySetting, trial: Trial): Promise<Map<TestResult, OldCodeResult>> {
  const suiteFiles = new Set(trial.tests.map(({ file }) => file));
  const sources = trial.changes.filter((change) => !servesTests(change.file) && !holdsOnlyTests(change, suiteFiles));
  const inline = new Set(trial.tests.filter(isInside(sources)));
  const results = await runOnOldCode(
    setting,
    { ...trial, tests: trial.tests.filter((test) => !inline.has(test)) },
    sources,
  );
  if (listUpgrades(trial.changes).length > 0) {
    const find = testFinder(setting.root, trial.tree);
    for (const [test, result] of results) {
      if (result === "passes" && (await find(test))?.assertions.length !== 0) results.set(test, "passes_on_upgrades");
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
  setting: CopySetting,
  { tree, changes, tests, onChange }: Trial,
  sources: readonly Change[],
): Promise<Map<TestResult, OldCodeResult>> {
  if (tests.length === 0 || sources.length === 0) return new Map(tests.map((test) => [test, "passes"]));
  const emptied = new Set(sources);
  const carried = changes.filter((change) => !emptied.has(change)).map(({ file }) => file);
  const trips = await findTrips(tests, sources, testFinder(setting.root, tree));

  return withCopy(setting, { tree: setting.base, installFor: tree }, async (copy) => {
    const { folder } = copy;
    await overlayFiles(setting.root, { folder, tree, files: carried });
    const results = new Map<TestResult, OldCodeResult>();
    let undecided = tests;
    const compiles = tests.every(({ file }) => languageOf(file)?.oldCode?.compiles);
    for (const returns of compiles ? ([undefined, "nothing"] as const) : (["nothing", "inert"] as const)) {
      if (undecided.length === 0) break;
      if (returns) await writeOldCode(folder, sources, returns);
      const runs = await runUntilHung(copy, undecided, onChange);
      const twins = pairTests(undecided, testsOf(runs));
      undecided = undecided.filter((test) => {
        const twin = twins.get(test);
        const asserted = isFailedAssertion(twin);
        results.set(test, asserted ? "fails" : resultOf(test, twin, runs, trips));
        return compiles ? !twin : !asserted && twin?.status !== "passed" && !twin?.hung && canBeEmptied(test);
      });
    }
    return results;
  });
}

function resultOf(test: TestResult, twin: TestResult | undefined, runs: GateRun[], trips: TripFinder): OldCodeResult {
  if (twin?.status === "passed") return "passes";
  if (twin?.status === "failed") return trips(test, twin) ? "asserts_nothing" : "fails";
  const broke = loadFailuresOf(runs).length > 0 || runs.some(({ outcome }) => outcome === "failed");
  const isCompiled = !canBeEmptied(test) || languageOf(test.file)?.oldCode?.compiles;
  return !twin && broke && isCompiled ? "does_not_compile" : "does_not_run";
}

function canBeEmptied({ file }: TestResult): boolean {
  return file === undefined || languageOf(file)?.oldCode !== undefined;
}

/** Whether the new tests need this file as the change has it in order to run at all. */
function servesTests(file: string): boolean {
  const name = path.posix.basename(file);
  return isTestFile(file) || name === ".gitignore" || languages.some(({ manifests }) => manifests.test(name));
}

/** In a copy of the old code, declares every name that these changes add, and leaves it empty. */
async function writeOldCode(folder: string, changes: readonly Change[], returns: Emptiness["returns"]): Promise<void> {
  // The old code has the old schema, and a migration that is declared but empty would break its tool.
  const sources = changes.filter(({ file }) => !servesTests(file) && !isMigration(file));
  const emptiness = { returns, moved: new Set((await Promise.all(sources.map(leftBehind))).flat()) };
  for (const change of sources) {
    const text = await emptied(change, emptiness);
    if (text === undefined || !hasRoomFor(folder, change.file)) continue;
    const target = path.join(folder, change.file);
    mkdirSync(path.dirname(target), { recursive: true });
    if (change.before === undefined) rmSync(target, { recursive: true, force: true });
    writeFileSync(target, text);
  }
}

async function emptied(
  { file, status, before = "", after }: Change,
  emptiness: Emptiness,
): Promise<string | undefined> {
  if (after === undefined) return undefined;
  const oldCode = languageOf(file)?.oldCode;
  if (oldCode) return oldCode.declare(file, before, after, emptiness);
  if (status !== "added") return undefined;
  if (file.endsWith(".json")) return after.trimStart().startsWith("[") ? "[]\n" : "{}\n";
  return undefined;
}

/** Fingerprints of the declarations that a file no longer has under their old names. */
async function leftBehind({ file, before, after = "" }: Change): Promise<string[]> {
  const oldCode = languageOf(file)?.oldCode;
  if (before === undefined || !oldCode) return [];
  const read = (text: string) => oldCode.fingerprints(file, text);
  const kept = await read(after);
  return [...(await read(before))].filter(([name]) => !kept.has(name)).map(([, print]) => print);
}

/** The old tree may have a link or a file where the change has a folder. */
function hasRoomFor(folder: string, file: string): boolean {
  try {
    lstatSync(path.join(folder, file), { throwIfNoEntry: false });
    return pathInside(folder, path.dirname(file)) !== undefined;
  } catch {
    return false;
  }
}
