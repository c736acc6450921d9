import type { TestResult } from "../gates/gate.js";

/**
 * Finds each test again in another run, by suite and name with duplicates counted. A test is looked for in its own
 * file first, and elsewhere only if `mayHaveMoved`.
 */
export function pairTests(
  tests: readonly TestResult[],
  others: readonly TestResult[],
  mayHaveMoved: (test: TestResult) => boolean = () => false,
): Map<TestResult, TestResult> {
  const pairs = new Map<TestResult, TestResult>();
  const pairBy = (keyOf: (test: TestResult) => string, seekers: readonly TestResult[]) => {
    const taken = new Set(pairs.values());
    const free = new Map<string, TestResult[]>();
    for (const other of others.toReversed()) {
      if (!taken.has(other) && !free.get(keyOf(other))?.push(other)) free.set(keyOf(other), [other]);
    }
    for (const test of seekers) {
      const twin = free.get(keyOf(test))?.pop();
      if (twin) pairs.set(test, twin);
    }
  };
  pairBy(({ file, fullName }) => `${file}\0${fullName}`, tests);
  pairBy(
    ({ fullName }) => fullName,
    tests.filter((test) => !pairs.has(test) && mayHaveMoved(test)),
  );
  return pairs;
}
