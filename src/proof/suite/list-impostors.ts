import type { Evidence } from "../evidence.js";
import type { TestResult } from "../gates/gate.js";
import { isKnownFailure } from "../gates/is-known-failure.js";
import { pairTests } from "./pair-tests.js";
import { testsOf } from "./test-results.js";

/** Failing tests that only share a name with a known failure: on the base, that name's failure is another test's. */
export function listImpostors({ baseRuns, runs, rules: { knownFailures } }: Evidence): TestResult[] {
  const isExcused = (test: TestResult) => test.status === "failed" && isKnownFailure(test, knownFailures);
  const known = testsOf(baseRuns).filter(isExcused);
  const taken = knownFailures.filter((name) => known.some((test) => isKnownFailure(test, [name])));
  const genuine = new Set(pairTests(known, testsOf(runs), () => true).values());
  return testsOf(runs).filter((test) => test.status === "failed" && isKnownFailure(test, taken) && !genuine.has(test));
}
