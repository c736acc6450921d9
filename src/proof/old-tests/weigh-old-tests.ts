import { claimsOf } from "../../formats/builder/claims-of.js";
import type { TestResult } from "../../runners/runner.js";
import type { Evidence, OldTest } from "../evidence.js";
import { isFailedAssertion, testsOf } from "../gates/gate.js";
import { namesTaken } from "../suite/list-impostors.js";
import { groupRows } from "../suite/pair-tests.js";
import { isKnownFailure, testsNamed } from "../suite/tests-named.js";

export interface OldTestFindings {
  /** They do not pass as written, and nobody said so. */
  broken: OldTest[];
  declared: (OldTest & { reason: string })[];
  /** They would pass, but the change removed or skipped them. */
  dropped: OldTest[];
  /** They pass, but could be run only under the change's test settings or helpers. */
  unproven: OldTest[];
  /** They pass on what they import now, while what they imported before is still there and gives a wrong answer. */
  redirected: OldTest[];
}

export function weighOldTests(evidence: Evidence): OldTestFindings {
  const { oldTests = [], rules, runs, contract, testsChanged = [], allowTestChanges } = evidence;
  const declarations = [...testsChanged, ...(contract ? claimsOf(contract.document).testsChanged : [])];
  const reasons = reasonsByTest(declarations, oldTests);
  const taken = namesTaken(evidence);
  const isKnown = (test: TestResult) =>
    isKnownFailure(test, rules.knownFailures) && (test.status === "failed" || !isKnownFailure(test, taken));
  const judged = new Set(testsOf(runs));
  const findings: OldTestFindings = { broken: [], declared: [], dropped: [], unproven: [], redirected: [] };
  for (const old of oldTests) {
    const { test, asWritten, now } = old;
    const leftToLaterSprint = test.status === "failed" && test.file && now?.status === "failed" && !judged.has(now);
    if (test.status === "skipped" || isKnown(test) || leftToLaterSprint) continue;
    if (asWritten?.status === "passed") {
      if (!now || now.status === "skipped") findings.dropped.push(old);
    } else if (old.followsImports) {
      if (isFailedAssertion(asWritten)) findings.redirected.push(old);
    } else if (old.needsNewHarness && now?.status === "passed") {
      findings.unproven.push(old);
    } else {
      const reason = reasons.get(test) ?? (allowTestChanges ? "--allow-test-changes" : undefined);
      if (reason === undefined) findings.broken.push(old);
      else findings.declared.push({ ...old, reason });
    }
  }
  return findings;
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
export function outcomeAsWritten({ asWritten, loadFailure }: OldTest): string {
  if (asWritten?.status === "failed") return `fails: ${asWritten.output}`;
  if (loadFailure) return `does not load: ${loadFailure.output}`;
  return asWritten ? "is skipped" : "does not run";
}
