import type { TestResult } from "../../runners/runner.js";
import type { Evidence } from "../evidence.js";
import { testsOf } from "../gates/gate.js";
import { groupRows, pairRows, pairTests } from "./pair-tests.js";
import { isKnownFailure } from "./tests-named.js";

const isFailed = ({ status }: TestResult): boolean => status === "failed";

/** Failing tests that only share a name with a known failure: on the base, that name's failure is another test's. */
export function listImpostors(evidence: Evidence): TestResult[] {
  const taken = namesTaken(evidence);
  const isTaken = (test: TestResult) => isFailed(test) && isKnownFailure(test, taken);
  const [before, now] = [testsOf(evidence.baseRuns), testsOf(evidence.runs)];
  const known = before.filter(isTaken);
  if (known.length === 0) return [];
  const { pairs } = pairRows(
    before,
    now,
    pairTests(known, now, () => true),
  );
  const genuine = new Set(known.flatMap((test) => pairs.get(test) ?? []));
  // A new row renumbers the others, so a row that no longer fails makes room for one of its table that does.
  const rowsOf = groupRows(now);
  for (const mended of [...genuine].filter((test) => !isFailed(test))) {
    const moved = rowsOf.get(mended)?.find((row) => isTaken(row) && !genuine.has(row));
    if (moved) genuine.add(moved);
  }
  return now.filter((test) => isTaken(test) && !genuine.has(test));
}

/** The entries of `knownFailures` under which a test fails on the base. They excuse no test that passes there. */
export function namesTaken({ baseRuns, rules: { knownFailures } }: Evidence): string[] {
  const known = testsOf(baseRuns).filter((test) => isFailed(test) && isKnownFailure(test, knownFailures));
  return knownFailures.filter((name) => {
    const alone = [name];
    return known.some((test) => isKnownFailure(test, alone));
  });
}
