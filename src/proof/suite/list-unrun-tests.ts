import type { Evidence } from "../evidence.js";
import { isTestFile } from "../is-test-file.js";
import { filesOf, testsOf } from "./test-results.js";

const declaresTest = /^[ \t]*(?:(?:test|it)(?:\.\w+)?\(\s*["'`]|(?:async )?def test_)/m;
const holdsSamples = /(^|\/)(_*fixtures_*|testdata)\/|conftest\.py$/;

/** The tests that the change adds and skips, and the test files that it adds where the gate does not look. */
export function listUnrunTests({ addedTests, changes, runs }: Evidence): string[] {
  const skipped = addedTests.filter(({ status }) => status === "skipped").map(({ fullName }) => fullName);
  const ran = new Set(filesOf(testsOf(runs)));
  const unseen = changes.filter(({ file, status, after = "" }) => {
    return (
      status === "added" && isTestFile(file) && !ran.has(file) && !holdsSamples.test(file) && declaresTest.test(after)
    );
  });
  return ran.size === 0 ? skipped : [...skipped, ...unseen.map(({ file }) => file)];
}
