import path from "node:path";
import { isTestFile, languageOf, languages } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import { tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { OldTest } from "../evidence.js";
import { filesOf, type GateRun, loadFailuresOf, suiteRunsOf, testsOf } from "../gates/gate.js";
import type { HarnessEdit } from "../suite/list-harness-edits.js";
import { pairRows, pairTests } from "../suite/pair-tests.js";
import { holdsOnlyTests } from "../suite/test-text.js";
import { type CopySetting, withCopy } from "../suite/with-copy.js";
import { followsImports } from "./follows-imports.js";

interface Observed {
  tree: string;
  changes: readonly Change[];
  /** Put back as the base has it, along with the tests. */
  harness: readonly HarnessEdit[];
  baseRuns: readonly GateRun[];
  runs: readonly GateRun[];
}

/** What became of each test of the base. Only those whose files the change touched are run again, as they were. */
export async function followOldTests(setting: CopySetting, observed: Observed): Promise<OldTest[]> {
  const { tree, changes, harness, baseRuns, runs } = observed;
  const silent = suiteRunsOf(baseRuns).flatMap(({ gate, tests }) => (tests ? [] : [gate.suite]));
  const resultsIn = (some: readonly GateRun[]) =>
    suiteRunsOf(some).flatMap((run) => (silent.includes(run.gate.suite) ? gateAsTest(run) : (run.tests ?? [])));
  const baseTests = resultsIn(baseRuns);
  const unloadable = loadFailuresOf(baseRuns).map(({ file }) => file);
  const suiteFiles = new Set([...baseTests.map(({ file }) => file), ...unloadable]);
  const testChanges = changes.filter((change) => holdsOnlyTests(change, suiteFiles));
  const edits = testChanges.filter((change) => change.status !== "added" || reachesOtherTests(change, changes));
  const edited = new Set(edits.map(({ file }) => file));
  const helpers = await listHelpers(setting, [...edited], suiteFiles);
  const helperEdited = harness.length > 0 || helpers.length > 0;
  const isAffected = ({ file }: { file?: string }) => helperEdited || edited.has(file ?? "");

  const affected = baseTests.filter(isAffected);
  const revived = unloadable.filter((file) => isAffected({ file }));
  const files = filesOf(affected);
  const rerun = (putBack: readonly string[], only: string[] | undefined) =>
    withCopy(setting, { tree }, async ({ folder, run }) => {
      const files = [...putBack, ...harness.map(({ file }) => file)];
      await overlayFiles(setting.root, { folder, tree: setting.base, files });
      for (const { file, restored } of harness) if (restored) writeAtomically(path.join(folder, file), restored);
      return run({ only, retry: true });
    });
  const testFiles = testChanges.map(({ file }) => file);
  const reruns = affected.length + revived.length === 0 ? [] : await rerun(testFiles, files && [...files, ...revived]);

  // A file that did not load on the base shows its tests only now.
  const tests = [...baseTests, ...testsOf(reruns).filter(({ file }) => revived.includes(file ?? ""))];
  const pairedIn = (later: TestResult[], mayHaveMoved?: typeof isAffected) =>
    pairRows(tests, later, pairTests(tests, later, mayHaveMoved));
  const [inChange, inReruns] = [pairedIn(resultsIn(runs), isAffected), pairedIn(resultsIn(reruns))];
  const now = inChange.pairs;
  const asWritten = (test: TestResult) => {
    const { pairs, surplus } = isAffected(test) ? inReruns : inChange;
    // Where the code supplies the rows and now supplies fewer, the test holds if those that are left do.
    const rows = surplus.get(test);
    return pairs.get(test) ?? (rows?.every(({ status }) => status === "passed") ? rows[0] : undefined);
  };

  const follows = importFollower(changes);
  const otherHelpers = helpers.filter((file) => !follows(file, file));
  const followers = tests.flatMap((test) => {
    const twin = now.get(test);
    if (twin?.status !== "passed" || asWritten(test)?.status === "passed") return [];
    const followed = edited.has(test.file ?? "") ? follows(test.file, twin.file) : otherHelpers.length < helpers.length;
    return followed ? [twin] : [];
  });
  // Following an import excuses nothing else: a fixture or a snapshot may have been bent in the same change.
  const recheck = followers.length > 0 && otherHelpers.length + harness.length > 0;
  const withOldHelpers = recheck ? await rerun(otherHelpers, filesOf(followers)) : runs;
  const rechecked = pairTests(followers, testsOf(withOldHelpers));
  const following = new Set(followers);

  return tests.map((test) => {
    const twin = now.get(test);
    const followed = twin && following.has(twin) ? rechecked.get(twin) : undefined;
    const failsFollowing = followed?.status === "failed";
    const loadFailure = loadFailuresOf(isAffected(test) ? reruns : runs).find(({ file }) => file === test.file);
    const needsNewHelpers =
      twin !== undefined &&
      following.has(twin) &&
      loadFailuresOf(withOldHelpers).some(({ file }) => file === twin.file);
    return {
      test,
      now: twin,
      asWritten: failsFollowing ? followed : asWritten(test),
      loadFailure,
      needsNewHarness:
        needsNewHelpers ||
        (harness.length > 0 && loadFailure !== undefined && !failsFollowing && !edited.has(test.file ?? "")),
      followsImports: followed?.status === "passed",
    };
  });
}

/** With no per-test results, the gate as a whole stands in for its tests. */
function gateAsTest({ gate, outcome, output, implicated }: GateRun): TestResult {
  const name = gate.suite === undefined ? "the test suite" : `the test suite ${gate.suite}`;
  return { suite: [], name, fullName: name, status: outcome === "passed" ? "passed" : "failed", output, implicated };
}

function importFollower(changes: readonly Change[]): (oldFile?: string, newFile?: string) => boolean {
  const byFile = new Map(changes.map((change) => [change.file, change]));
  const sources = changes.map(({ file }) => file).filter((file) => !isTestFile(file));
  const answers = new Map<string, boolean>();
  return (oldFile = "", newFile = "") => {
    const [before, after] = [byFile.get(oldFile)?.before, byFile.get(newFile)?.after];
    if (before === undefined || after === undefined) return false;
    const key = `${oldFile}\0${newFile}`;
    const answer =
      answers.get(key) ?? followsImports({ file: oldFile, text: before }, { file: newFile, text: after }, sources);
    answers.set(key, answer);
    return answer;
  };
}

const stemOf = (file: string): string => path.posix.parse(file).name;

/** The edited test files that other tests may depend on: those with no test in them, and those that are imported. */
async function listHelpers(
  { root, base }: { root: string; base: string },
  edited: readonly string[],
  suiteFiles: ReadonlySet<string | undefined>,
): Promise<string[]> {
  const stems = edited.filter((file) => suiteFiles.has(file)).map(stemOf);
  if (stems.length === 0) return [...edited];
  const search = ["grep", "-IhE", "-e", "(import|require|from)[ (]", base, "--"];
  const { stdout } = await tryGit(root, [...search, ":(icase)*test*", ":(icase)*spec*"]);
  const lines = stdout.toString().split("\n");
  const imported = new Map(languages.map((language) => [language, new Set(language.imports?.stemsIn(lines))]));
  return edited.filter((file) => {
    const language = languageOf(file);
    return !suiteFiles.has(file) || (language && imported.get(language)?.has(stemOf(file)));
  });
}

/** Whether an added test file can change what old tests do: a runner loads it unasked, or it shadows changed code. */
function reachesOtherTests({ file, after = "" }: Change, changes: readonly Change[]): boolean {
  const sources = changes.map((change) => change.file).filter((other) => !isTestFile(other));
  return languageOf(file)?.tests.reachesOthers?.(file, after, sources) ?? false;
}
