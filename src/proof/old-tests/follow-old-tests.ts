import path from "node:path";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { OldTest } from "../evidence.js";
import type { GateRun, TestResult } from "../gates/gate.js";
import { isTestFile } from "../is-test-file.js";
import { holdsOnlyTests } from "../source/holds-only-tests.js";
import type { HarnessEdit } from "../suite/list-harness-edits.js";
import { pairTests } from "../suite/pair-tests.js";
import { filesOf, loadFailuresOf, testRunOf, testsOf } from "../suite/test-results.js";
import { type Bench, withCopy } from "../suite/with-copy.js";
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
export async function followOldTests(bench: Bench, observed: Observed): Promise<OldTest[]> {
  const { tree, changes, harness, baseRuns, runs } = observed;
  const resultsIn = testRunOf(baseRuns)?.tests ? testsOf : gateAsTest;
  const baseTests = resultsIn(baseRuns);
  const unloadable = loadFailuresOf(baseRuns).map(({ file }) => file);
  const suiteFiles = new Set([...baseTests.map(({ file }) => file), ...unloadable]);
  const testChanges = changes.filter((change) => holdsOnlyTests(change, suiteFiles));
  const edits = testChanges.filter((change) => change.status !== "added" || reachesOtherTests(change));
  const edited = new Set(edits.map(({ file }) => file));
  const helperEdited = harness.length > 0 || edits.some(({ file }) => !suiteFiles.has(file));
  const isAffected = ({ file }: { file?: string }) => helperEdited || edited.has(file ?? "");

  const affected = baseTests.filter(isAffected);
  const revived = unloadable.filter((file) => isAffected({ file }));
  const files = filesOf(affected);
  const reruns =
    affected.length + revived.length === 0
      ? []
      : await withCopy(bench, { tree }, async ({ folder, run }) => {
          const putBack = [...testChanges, ...harness].map(({ file }) => file);
          await overlayFiles(bench.root, { folder, tree: bench.base, files: putBack });
          for (const { file, restored } of harness) if (restored) writeAtomically(path.join(folder, file), restored);
          return run({ only: files && [...files, ...revived], retry: true });
        });

  // A file that did not load on the base shows its tests only now.
  const tests = [...baseTests, ...testsOf(reruns).filter(({ file }) => revived.includes(file ?? ""))];
  const now = pairTests(tests, resultsIn(runs), isAffected);
  const again = pairTests(tests, resultsIn(reruns));
  const follows = importFollower(changes);
  return tests.map((test) => {
    const loadFailures = loadFailuresOf(isAffected(test) ? reruns : runs);
    const loadFailure = loadFailures.find(({ file }) => file === test.file);
    return {
      test,
      now: now.get(test),
      asWritten: isAffected(test) ? again.get(test) : now.get(test),
      loadFailure,
      needsNewHarness: harness.length > 0 && loadFailure !== undefined && !edited.has(test.file ?? ""),
      followsImports: follows(test.file, now.get(test)?.file),
    };
  });
}

/** Runners load these unasked, so even a new one can change what old tests do. */
function reachesOtherTests({ file, after = "" }: Change): boolean {
  if (file.endsWith(".go")) return /^func (TestMain|init)\(/m.test(after);
  return /(^|\/)(conftest\.py$|__mocks__\/)/.test(file) || (file.endsWith("/__init__.py") && after.trim() !== "");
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
