import { listUnlocked } from "../environment/packages/install.js";
import { isTestFile } from "../languages/index.js";
import type { TestResult } from "../runners/runner.js";
import { type Change, listChanges, listChangesBeside, listTree } from "../workspace/list-changes.js";
import { revisionFiles } from "../workspace/project-files.js";
import { linkTests } from "./criteria/link-tests.js";
import { readSpecComments } from "./criteria/read-spec-comments.js";
import type { Evidence } from "./evidence.js";
import { tryBaseRules } from "./gate-files/try-base-rules.js";
import { loadFailuresOf, testsOf } from "./gates/gate.js";
import { readRules } from "./gates/read-rules.js";
import { suitesOf } from "./gates/suites.js";
import type { ProofOptions } from "./judgement.js";
import { createMemory } from "./memory.js";
import { beginHeadStart } from "./old-code/head-start.js";
import { tryCriteria } from "./old-code/try-on-old-code.js";
import { followOldTests } from "./old-tests/follow-old-tests.js";
import type { Linking, Observed, Subject } from "./stages.js";
import { listHarnessEdits } from "./suite/list-harness-edits.js";
import { observeBase } from "./suite/observe-base.js";
import { pairTests } from "./suite/pair-tests.js";
import { chooseRules, runSuites } from "./suite/run-suites.js";
import { sideBySide } from "./suite/with-copy.js";

/** Runs all that the checks need, each in a copy of its own, so that no run sees what another left behind. */
export async function gatherEvidence(options: ProofOptions): Promise<Evidence> {
  const subject = await readSubject(options);
  const headStart = beginHeadStart(subject, chooseRules(subject, subject.writtenRules));
  try {
    const observed = { ...subject, ...(await runSuites(subject)) };
    const linked = { ...observed, ...(await linkCriteria(observed)) };
    if (observed.stopped) return { ...linked, onOldCode: new Map() };
    const [tried, oldTests] = await sideBySide(tryCriteria(linked, headStart), followOldTests(linked));
    return {
      ...linked,
      ...tried,
      oldTests,
      unapplied: await findUnapplied(linked),
      ruleTrials: await tryBaseRules(linked),
    };
  } finally {
    await headStart.stop();
  }
}

/** What can be known with nothing run. */
async function readSubject(options: ProofOptions): Promise<Subject> {
  const { root, base, tree, memory = createMemory() } = options;
  const [changes, files, changedRules, writtenRules, onBase] = await Promise.all([
    listChanges(root, base, tree),
    listTree(root, tree),
    readRules(root, tree),
    readRules(root, base),
    revisionFiles(root, base),
  ]);
  return {
    ...{ ...options, memory, changes, files: new Set(files), changedRules, writtenRules },
    harnessEdits: await listHarnessEdits(onBase, suitesOf(writtenRules), changes),
    unlocked: options.setUp && (await listUnlocked(root, tree)),
    changedBeside: changes.length === 0 ? await listChangesBeside(root, base, tree) : undefined,
  };
}

/** Which tests are new, whose each is, and so which are worth trying on the old code. */
async function linkCriteria(observed: Subject & Observed): Promise<Linking> {
  const { root, base, tree, criteria, criteriaBase = base, changes, baseRuns } = observed;
  const tests = testsOf(observed.runs);
  const reopened = criteriaBase !== base;
  const criteriaChanges = reopened ? await listChanges(root, criteriaBase, tree) : changes;
  const earlier = testsOf(reopened ? (await observeBase(observed, criteriaBase)).runs : baseRuns);
  const newTests = testsBeyond(earlier, tests, ({ status }) => status === "passed");
  const comments = criteria?.length ? await readSpecComments(observed, tests, criteriaChanges) : [];
  const links = linkTests(observed, { tests, newTests, comments });
  const linked = criteria ? [...new Set([...links.tests.values()].flat())] : changedTestsOf(tests, newTests, changes);
  return {
    ...{ criteriaChanges, newTests, links },
    addedTests: testsBeyond(testsOf(baseRuns), tests, () => true),
    linkedTests: linked.filter(({ status }) => status === "passed"),
  };
}

async function findUnapplied(observed: Subject & Observed): Promise<Set<TestResult> | undefined> {
  const { base, usersBase = base, testsChanged = [], baseRuns } = observed;
  if (usersBase === base || testsChanged.length === 0) return undefined;
  const { runs } = await observeBase(observed, usersBase);
  // A test that did not run there may still be the user's.
  if (loadFailuresOf(runs).length > 0 || runs.some(({ outcome }) => /^(missing|timed_out)$/.test(outcome)))
    return undefined;
  return new Set(testsBeyond(testsOf(runs), testsOf(baseRuns), () => true));
}

/** With no criteria to link them: every test that is new, or whose file or fixture changed. */
function changedTestsOf(all: TestResult[], newTests: TestResult[], changes: readonly Change[]): TestResult[] {
  const [isNew, suiteFiles] = [new Set(newTests), new Set(all.map(({ file }) => file))];
  const touched = new Set(changes.map(({ file }) => file).filter(isTestFile));
  const fixtureChanged = [...touched].some((file) => !suiteFiles.has(file));
  return all.filter((test) => fixtureChanged || isNew.has(test) || touched.has(test.file ?? ""));
}

/** The tests that are not one of the earlier ones that `counts`. */
function testsBeyond(earlier: TestResult[], tests: TestResult[], counts: (test: TestResult) => boolean): TestResult[] {
  const pairs = [...pairTests(earlier, tests, () => true)];
  const old = new Set(pairs.filter(([test]) => counts(test)).map(([, twin]) => twin));
  return tests.filter((test) => !old.has(test));
}
