import { languageOf } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import { ownName } from "./tests-named.js";

/**
 * Finds each test again in another run, by suite and name with duplicates counted. A test is looked for in its own
 * file first, and elsewhere in its own suite only if `mayHaveMoved`.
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
  pairBy(({ file, ranIn, fullName }) => `${file ?? ranIn}\0${fullName}`, tests);
  pairBy(
    ({ ranIn, fullName }) => `${ranIn}\0${fullName}`,
    tests.filter((test) => !pairs.has(test) && mayHaveMoved(test)),
  );
  return pairs;
}

/** For each result of a run, all the rows of its test: itself alone, unless the test is parametrized. */
export function groupRows(tests: readonly TestResult[]): Map<TestResult, TestResult[]> {
  const tables = new Map<string, TestResult[]>();
  return new Map(
    tests.map((test) => {
      const { file, line, column } = test;
      // Rows are declared in one place. That also makes a Go function and its subtests one test.
      const key = line === undefined || bracketsRows(file) ? titleOf(test) : `${file}\0${line}:${column}`;
      const rows = tables.get(key) ?? [];
      rows.push(test);
      tables.set(key, rows);
      return [test, rows];
    }),
  );
}

/**
 * Adds to `pairs` the rows whose ids differ in another run, each with a row of the same test that has no partner.
 * A failing row is taken first, so that it is not overlooked. Rows that still lack one are in `surplus`, each with
 * the rows that its test has in the other run.
 */
export function pairRows(
  tests: readonly TestResult[],
  others: readonly TestResult[],
  exact: ReadonlyMap<TestResult, TestResult>,
): { pairs: Map<TestResult, TestResult>; surplus: Map<TestResult, TestResult[]> } {
  const [pairs, surplus] = [new Map(exact), new Map<TestResult, TestResult[]>()];
  const taken = new Set(exact.values());
  const otherRows = groupRows(others);
  const byTitle = new Map(others.map((other) => [titleOf(other), other]));
  const isFailed = ({ status }: TestResult) => Number(status === "failed");
  for (const rows of new Set(groupRows(tests).values())) {
    const single = rows.filter((row) => !exact.has(row));
    if (single.length === 0) continue;
    const [link] = [...rows.map((row) => exact.get(row)), ...rows.map((row) => byTitle.get(titleOf(row)))].filter(
      Boolean,
    );
    const twins = (link && otherRows.get(link)) ?? [];
    const isTable = rows.length > 1 || twins.length > 1 || bracketsRows(link?.file);
    if (twins.length === 0 || !isTable) continue;
    const free = twins.filter((twin) => !taken.has(twin)).sort((a, b) => isFailed(b) - isFailed(a));
    for (const [index, row] of single.entries()) {
      const twin = free[index];
      if (twin === undefined) surplus.set(row, twins);
      else {
        taken.add(twin);
        pairs.set(row, twin);
      }
    }
  }
  return { pairs, surplus };
}

/** A name without what its rows fill in: pytest's brackets, or elsewhere its numbers. */
function titleOf(test: TestResult): string {
  const title = bracketsRows(test.file)
    ? [...test.suite, ownName(test)].join(" > ")
    : test.fullName.replace(/\d+/g, "0");
  return `${test.file ?? test.ranIn}\0${title}`;
}

const bracketsRows = (file: string | undefined) => languageOf(file)?.tests.rowsInBrackets;
