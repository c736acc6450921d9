import path from "node:path";
import { claimsOf } from "../../formats/builder/claims-of.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import type { Evidence } from "../evidence.js";
import { isFailedAssertion, testsOf } from "../gates/gate.js";
import type { OldTest, Upkeep } from "../stages.js";
import { namesTaken } from "../suite/list-impostors.js";
import { groupRows } from "../suite/pair-tests.js";
import { isKnownFailure, testsNamed } from "../suite/tests-named.js";

interface OldTestFindings {
  /** They do not pass as written, and nobody said so. */
  broken: OldTest[];
  declared: (OldTest & { reason: string })[];
  /** They would pass, but the change removed or skipped them. */
  dropped: OldTest[];
  /** They pass, but could be run only under the change's test settings or helpers. */
  unproven: OldTest[];
  /** They pass on what they import now, while what they imported before is still there and gives a wrong answer. */
  redirected: OldTest[];
  /** They had to follow the code, or went with it. */
  kept: (OldTest & { upkeep: Upkeep })[];
  /** They still hold as they were, but have lost assertions. */
  gutted: OldTest[];
  /** They pass only since a file that they compare with changed too. */
  regenerated: OldTest[];
  /** Unedited and passing, they could not run as written only because a neighbour in their package does not compile. */
  bystanders: OldTest[];
}

export function weighOldTests(evidence: Evidence): OldTestFindings {
  const { oldTests = [], rules, runs, contract, testsChanged = [], allowTestChanges } = evidence;
  const declarations = [...testsChanged, ...(contract ? claimsOf(contract.document).testsChanged : [])];
  const reasons = reasonsByTest(declarations, oldTests);
  const suiteFiles = new Set(oldTests.map(({ test }) => test.file));
  // Whichever tests read an edited fixture or helper, they changed with it.
  const ofFixture = declarations.find(({ test: file }) =>
    evidence.changes.some(
      (one) => one.file === file && one.status !== "added" && isTestFile(file) && !suiteFiles.has(file),
    ),
  )?.reason;
  const taken = namesTaken(evidence);
  const isKnown = (test: TestResult) =>
    isKnownFailure(test, rules.knownFailures) && (test.status === "failed" || !isKnownFailure(test, taken));
  const judged = new Set(testsOf(runs));
  const findings: OldTestFindings = {
    broken: [],
    declared: [],
    dropped: [],
    unproven: [],
    redirected: [],
    kept: [],
    gutted: [],
    regenerated: [],
    bystanders: [],
  };
  const isUnbuilt = ({ test, asWritten }: OldTest) =>
    !asWritten && test.status === "passed" && languageOf(test.file)?.oldCode?.compiles;
  const packageOf = ({ test }: OldTest): string => path.posix.dirname(test.file ?? "");
  const culprits = oldTests.filter((old) => isUnbuilt(old) && old.edit?.shown && old.edit.upkeep !== "renamed");
  const unbuilt = new Set(culprits.map(packageOf));
  for (const old of oldTests) {
    const { test, asWritten, now, edit: { upkeep, lost, isUnedited } = {} } = old;
    const leftToLaterSprint = test.status === "failed" && test.file && now?.status === "failed" && !judged.has(now);
    if (test.status === "skipped" || isKnown(test) || leftToLaterSprint) continue;
    if (asWritten?.status === "passed") {
      if (!now || now.status === "skipped") findings.dropped.push(old);
      else if (lost) findings.gutted.push(old);
      else if (old.goldenFiles) findings.regenerated.push(old);
    } else if (old.followsImports) {
      if (isFailedAssertion(asWritten)) findings.redirected.push(old);
    } else if (old.needsNewHarness && now?.status === "passed") {
      findings.unproven.push(old);
    } else if (isUnbuilt(old) && isUnedited && now?.status === "passed" && unbuilt.has(packageOf(old))) {
      findings.bystanders.push(old);
    } else {
      const reason =
        reasons.get(test) ??
        ((isUnedited || !evidence.changes.some(({ file }) => file === test.file)) && now?.status === "passed"
          ? ofFixture
          : undefined) ??
        (allowTestChanges ? "--allow-test-changes" : undefined);
      if (upkeep === "renamed") continue;
      if (reason !== undefined) findings.declared.push({ ...old, reason });
      else if (upkeep) findings.kept.push({ ...old, upkeep });
      else findings.broken.push(old);
    }
  }
  // Taking out a row that no longer holds renumbers the others, and one of them then seems to be gone too.
  const rowsOf = groupRows(oldTests.map(({ test }) => test));
  const told = new Set([...findings.broken, ...findings.declared].map(({ test }) => rowsOf.get(test)));
  return { ...findings, dropped: findings.dropped.filter(({ test, now }) => now || !told.has(rowsOf.get(test))) };
}

/** A declaration may name a test as it was or as it is now. It covers every row, and a test that fails only through it. */
function reasonsByTest(
  declarations: readonly { test: string; reason: string }[],
  oldTests: readonly OldTest[],
): Map<TestResult, string> {
  const reasons = new Map<TestResult, string>();
  if (declarations.length === 0) return reasons;
  const before = oldTests.map(({ test }) => test);
  const formerly = new Map(oldTests.flatMap(({ test, now }) => (now ? [[now, test] as const] : [])));
  const both = [...before, ...formerly.keys()];
  const rowsOf = groupRows(before);
  const silent = oldTests.filter(({ asWritten }) => asWritten?.status === "failed" && asWritten.output === "");
  const parents = new Map(silent.map(({ test }) => [`${test.file}\0${test.fullName}`, test]));
  for (const { test: written, reason } of declarations.toReversed()) {
    const tables = new Set(testsNamed(written, both).map((test) => rowsOf.get(formerly.get(test) ?? test) ?? []));
    for (const row of [...tables].flat()) {
      const above = row.suite.flatMap(
        (_, last) => parents.get(`${row.file}\0${row.suite.slice(0, last + 1).join(" > ")}`) ?? [],
      );
      for (const test of [row, ...above]) reasons.set(test, reason);
    }
  }
  return reasons;
}

/** What an old test did on the new code. */
export function outcomeAsWritten({ asWritten, loadFailure, stoppedBy }: OldTest): string {
  if (asWritten?.status === "failed") return `fails: ${asWritten.output}`;
  if (loadFailure) return `does not load: ${loadFailure.output}`;
  if (asWritten) return "is skipped";
  return stoppedBy ? `does not run, as its runner stops first: ${stoppedBy}` : "does not run";
}
