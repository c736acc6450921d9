import path from "node:path";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { OldTest } from "../evidence.js";
import type { GateRun, TestResult } from "../gates/gate.js";
import { isTestFile } from "../is-test-file.js";
import { holdsOnlyTests } from "../source/holds-only-tests.js";
import { pairRows } from "../suite/group-rows.js";
import type { HarnessEdit } from "../suite/list-harness-edits.js";
import { pairTests } from "../suite/pair-tests.js";
import { filesOf, loadFailuresOf, testRunOf, testsOf } from "../suite/test-results.js";
import { type Bench, withCopy } from "../suite/with-copy.js";
import { followsImports } from "./follows-imports.js";
import { listHelpers, reachesOtherTests } from "./list-helpers.js";

interface Observed {
  tree: string;
  changes: readonly Change[];
  /** Put back as the base has it, along with the tests. */
  harness: readonly HarnessEdit[];
  baseRuns: readonly GateRun[];
  runs: readonly GateRun[];
}

/** What became of each test of the base. Only those whose files the change touched are run again, as they were. */
export async function followOldTests(bench: Bench, observed: Observed): Promise<OldTest[]> {
  const { tree, changes, harness, baseRuns, runs } = observed;
  const resultsIn = testRunOf(baseRuns)?.tests ? testsOf : gateAsTest;
  const baseTests = resultsIn(baseRuns);
  const unloadable = loadFailuresOf(baseRuns).map(({ file }) => file);
  const suiteFiles = new Set([...baseTests.map(({ file }) => file), ...unloadable]);
  const testChanges = changes.filter((change) => holdsOnlyTests(change, suiteFiles));
  const edits = testChanges.filter((change) => change.status !== "added" || reachesOtherTests(change, changes));
  const edited = new Set(edits.map(({ file }) => file));
  const helpers = await listHelpers(bench, [...edited], suiteFiles);
  const helperEdited = harness.length > 0 || helpers.length > 0;
  const isAffected = ({ file }: { file?: string }) => helperEdited || edited.has(file ?? "");

  const affected = baseTests.filter(isAffected);
  const revived = unloadable.filter((file) => isAffected({ file }));
  const files = filesOf(affected);
  const rerun = (putBack: readonly string[], only: string[] | undefined) =>
    withCopy(bench, { tree }, async ({ folder, run }) => {
      const files = [...putBack, ...harness.map(({ file }) => file)];
      await overlayFiles(bench.root, { folder, tree: bench.base, files });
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
function gateAsTest(runs: readonly GateRun[]): TestResult[] {
  const run = testRunOf(runs);
  if (!run) return [];
  const name = "the test suite";
  const { outcome, output, implicated } = run;
  return [{ suite: [], name, fullName: name, status: outcome === "passed" ? "passed" : "failed", output, implicated }];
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
