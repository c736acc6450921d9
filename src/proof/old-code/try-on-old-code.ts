import path from "node:path";
import type { OldCodeResult } from "../../formats/verdict.js";
import { isTestFile, languageOf, listInlineTests } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import { type Change, listChanges } from "../../workspace/list-changes.js";
import { type GateRun, isFailedAssertion, loadFailuresOf, testsOf } from "../gates/gate.js";
import { fingerprintChange } from "../memory.js";
import type { Linking, Observed, Subject, Tried } from "../stages.js";
import { pairTests } from "../suite/pair-tests.js";
import { type TestFinder, testFinder } from "../suite/test-text.js";
import type { CopySetting } from "../suite/with-copy.js";
import type { HeadStart } from "./head-start.js";
import { listUpgrades } from "./list-upgrades.js";
import { type Filling, isCompiled, listFillings, listOldSources, withOldCopy } from "./old-copy.js";
import { runUntilHung, secondsForFiles } from "./run-until-hung.js";
import { tryOnOldPages } from "./try-on-old-pages.js";

interface Trial {
  tree: string;
  changes: readonly Change[];
  tests: readonly TestResult[];
  /** The gates on the new code. */
  onChange: readonly GateRun[];
  headStart: HeadStart;
  /** Told of each browser test as it ran on the old code. */
  onTwin?(test: TestResult, twin: TestResult): void;
}

/** Tries the tests on the base. Those of a criterion that already holds there are then tried where the spec began. */
export async function tryCriteria(
  linked: Subject & Observed & Linking,
  headStart: HeadStart,
): Promise<Pick<Tried, "onOldCode" | "oldViews" | "metEarlier">> {
  const tried = await tryLinkedTests(linked, headStart);
  const { root, tree, base, criteriaBase = base, specBase = criteriaBase, links } = linked;
  const isMet = (tests: TestResult[]): boolean =>
    tests.every((test) => test.status !== "failed" && tried.onOldCode.get(test) !== "fails");
  const met = [...links.tests].flatMap(([criterion, tests]) =>
    !criterion.preservesBehaviour && isMet(tests) ? tests : [],
  );
  const linkedTests = linked.linkedTests.filter((test) => met.includes(test));
  if (specBase === criteriaBase || linkedTests.length === 0) return tried;

  const criteriaChanges = await listChanges(root, specBase, tree);
  const earlier = await tryLinkedTests({ ...linked, criteriaBase: specBase, criteriaChanges, linkedTests }, headStart);
  const metEarlier = new Set(linkedTests.filter((test) => earlier.onOldCode.get(test) === "fails"));
  const [onOldCode, oldViews] = [new Map(tried.onOldCode), new Map(tried.oldViews)];
  for (const test of metEarlier) {
    onOldCode.set(test, "fails");
    oldViews.set(test, earlier.oldViews?.get(test));
  }
  return { onOldCode, oldViews, metEarlier };
}

/**
 * Tries the criteria's passing tests on the old code. One that passed on the base is tried as it is now written, if
 * its file or a fixture changed, since it may have gained rows or assertions. Any other is left out of the answer.
 */
async function tryLinkedTests(
  linked: Subject & Observed & Linking,
  headStart: HeadStart,
): Promise<Pick<Tried, "onOldCode" | "oldViews">> {
  const { tree, criteriaBase: base = linked.base, criteriaChanges: changes, newTests, linkedTests } = linked;
  const setting = { ...linked, base };
  const trial = {
    tree,
    changes,
    tests: linkedTests,
    onChange: linked.allRuns,
    headStart,
    newTests,
    suite: testsOf(linked.runs),
  };
  const isNew = new Set(trial.newTests);
  const changeOf = new Map(trial.changes.map((change) => [change.file, change]));
  const suiteFiles = new Set(trial.suite.map(({ file }) => file));
  const fixtureChanged = trial.changes.some(
    ({ file, status }) => status !== "deleted" && isTestFile(file) && !suiteFiles.has(file),
  );
  const tests = trial.tests.filter((test) => isNew.has(test) || fixtureChanged || changeOf.has(test.file ?? ""));
  if (tests.length > 0) setting.onStage?.("Trying the new tests on the old code");
  const keyOf = await keyTrials(setting, trial, suiteFiles);
  const { onOldCode: known, oldViews } = linked.memory;
  const onTwin = (test: TestResult, { view }: TestResult): void => void oldViews.set(keyOf(test), view);
  const tried = await tryOnOldCode(setting, {
    ...trial,
    onTwin,
    tests: tests.filter((test) => !known.has(keyOf(test))),
  });
  const results = new Map(tests.map((test) => [test, tried.get(test) ?? known.get(keyOf(test)) ?? "does_not_run"]));
  for (const [test, result] of tried) known.set(keyOf(test), result);
  const [findOld, findNew] = [testFinder(setting.root, setting.base), testFinder(setting.root, trial.tree)];
  for (const [test, result] of results) {
    if (isNew.has(test) || result === "fails" || result === "passes") continue;
    // An unedited test gains nothing from a neighbour that does not compile on the old code.
    if ((await findOld(test))?.code === (await findNew(test))?.code) results.delete(test);
  }
  return { onOldCode: results, oldViews: new Map(tests.map((test) => [test, oldViews.get(keyOf(test))])) };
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
  const sources = listOldSources(trial.changes, new Set(trial.tests.map(({ file }) => file)));
  const inline = new Set(trial.tests.filter(isInside(sources)));
  const results = await runOnOldCode(
    setting,
    { ...trial, tests: trial.tests.filter((test) => !inline.has(test) && !test.through) },
    sources,
  );
  const driving = trial.tests.filter(({ through }) => through);
  if (sources.length === 0) for (const test of driving) results.set(test, "passes");
  else
    for (const [test, result] of await tryOnOldPages(setting, { ...trial, tests: driving, sources }))
      results.set(test, result);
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
  { tree, changes, tests, onChange, headStart }: Trial,
  sources: readonly Change[],
): Promise<Map<TestResult, OldCodeResult>> {
  if (tests.length === 0 || sources.length === 0) return new Map(tests.map((test) => [test, "passes"]));
  const trips = findTrips(sources, testFinder(setting.root, tree));
  const testFiles = tests.map(({ file }) => file);
  const compiles = isCompiled(testFiles);
  const results = new Map<TestResult, OldCodeResult>();
  let undecided = tests;

  async function learnFrom(runs: GateRun[]): Promise<void> {
    const twins = pairTests(undecided, testsOf(runs));
    for (const test of undecided) results.set(test, await resultOf(test, twins.get(test), runs, trips));
    undecided = undecided.filter((test) => {
      const twin = twins.get(test);
      if (compiles) return !twin;
      return !isFailedAssertion(twin) && twin?.status !== "passed" && !twin?.hung && canBeEmptied(test);
    });
  }

  const left: Filling[] = [];
  for (const filling of await listFillings(testFiles, sources)) {
    if (undecided.length === 0) break;
    const question = { ...setting, sources, filling, testFiles: undecided.map(({ file }) => file) };
    const early = left.length === 0 && (await headStart.take(question, secondsForFiles(tests, onChange)));
    if (early) await learnFrom(early);
    else left.push(filling);
  }
  await headStart.stop();
  if (left.length === 0) return results;
  return withOldCopy(setting, { tree, changes, sources }, async (copy, fill) => {
    for (const filling of left) {
      if (undecided.length === 0) break;
      await fill(filling);
      await learnFrom(await runUntilHung(copy, undecided, onChange));
    }
    return results;
  });
}

async function resultOf(
  test: TestResult,
  twin: TestResult | undefined,
  runs: GateRun[],
  trips: TripFinder,
): Promise<OldCodeResult> {
  if (isFailedAssertion(twin)) return "fails";
  if (twin?.status === "passed") return "passes";
  if (twin?.status === "failed") return (await trips(test, twin)) ? "asserts_nothing" : "fails";
  const broke = loadFailuresOf(runs).length > 0 || runs.some(({ outcome }) => outcome === "failed");
  return !twin && broke && (!canBeEmptied(test) || isCompiled([test.file])) ? "does_not_compile" : "does_not_run";
}

function canBeEmptied({ file }: TestResult): boolean {
  return file === undefined || languageOf(file)?.oldCode !== undefined;
}

/** Whether a test, given with its failure on the old code, merely tripped over a name that is declared but empty. */
type TripFinder = (test: TestResult, failure: TestResult) => Promise<boolean>;

/** What using an empty value ends in. A parent that fails through its subtest says nothing. */
const crash =
  /^$|\b(?:Type|Attribute|Syntax|Key|Index|Value|Name|Range|Reference|JSONDecode)Error\b|\bis not (?:a function|iterable|valid JSON)|Cannot (?:read|set|destructure)|\bpanic|not (?:yet )?implemented|\b(?:NullPointer|UnsupportedOperation)Exception\b/;

/**
 * A failure counts unless everything speaks against it: it is a crash, the test holds no assertion, and the crash is
 * not the old code's own. So a test that only calls what used to crash does show the mend.
 */
function findTrips(sources: readonly Change[], find: TestFinder): TripFinder {
  const wordsIn = (side: "before" | "after") => new Set(sources.flatMap((one) => one[side]?.match(/[\w$]+/g) ?? []));
  const [was, is] = [wordsIn("before"), wordsIn("after")];
  return async (test, { output, hung, implicated: [place] = [] }) => {
    const text = await find(test);
    if (hung || !text || text.assertions.length > 0 || !crash.test(output)) return false;
    const isInOldCode = place !== undefined && place !== test.file && !isTestFile(place);
    return !isInOldCode || [...text.calls].some((name) => is.has(name) && !was.has(name));
  };
}
