import { isTestFile } from "../../languages/index.js";
import { briefOutput } from "../../runners/explain-failure.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { filesOf, type GateRun, loadFailuresOf, suiteRunsOf, testsOf } from "../gates/gate.js";
import type { Observed, OldTest, Subject } from "../stages.js";
import { pairRows, pairTests } from "../suite/pair-tests.js";
import { withGoldenFiles } from "./find-golden-files.js";
import { withEdits } from "./find-upkeep.js";
import { followsImports } from "./follows-imports.js";
import { findEditedTests, harnessOf, runAsWritten } from "./run-as-written.js";

/** What became of each test of the base. Only those whose files the change touched are run again, as they were. */
export async function followOldTests(observed: Subject & Observed): Promise<OldTest[]> {
  const { changes, baseRuns, allRuns: runs } = observed;
  observed.onStage?.("Checking that the old tests hold");
  const harness = harnessOf(observed);
  const silent = suiteRunsOf(baseRuns).flatMap(({ gate, tests }) => (tests ? [] : [gate.suite]));
  const resultsIn = (some: readonly GateRun[]) =>
    suiteRunsOf(some).flatMap((run) => (silent.includes(run.gate.suite) ? gateAsTest(run) : (run.tests ?? [])));
  const baseTests = resultsIn(baseRuns);
  const unloadable = loadFailuresOf(baseRuns).map(({ file }) => file);
  const suiteFiles = new Set([...baseTests.map(({ file }) => file), ...unloadable]);
  const { testFiles, edited, helpers, affects } = await findEditedTests(observed, suiteFiles);
  const isAffected = ({ file }: { file?: string }) => affects(file);

  const affected = baseTests.filter(isAffected);
  const revived = unloadable.filter((file) => isAffected({ file }));
  const files = filesOf(affected);
  const rerun = (putBack: readonly string[], only: string[] | undefined) => runAsWritten(observed, putBack, only);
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

  const stopped = suiteRunsOf(reruns).find(({ outcome, tests }) => outcome === "failed" && !tests?.length);
  const stoppedBy = stopped && briefOutput(stopped.output);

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

  const oldTests = tests.map((test): OldTest => {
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
      stoppedBy: isAffected(test) ? stoppedBy : undefined,
      needsNewHarness:
        needsNewHelpers ||
        (harness.length > 0 && loadFailure !== undefined && !failsFollowing && !edited.has(test.file ?? "")),
      followsImports: followed?.status === "passed",
    };
  });
  return withEdits(await withGoldenFiles(observed, oldTests), changes);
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
