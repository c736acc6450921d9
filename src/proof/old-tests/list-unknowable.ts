import type { Evidence } from "../evidence.js";
import { isTestFile } from "../is-test-file.js";
import { holdsOnlyTests } from "../source/holds-only-tests.js";
import { listInlineTests } from "../source/list-inline-tests.js";
import { findUnloadedSuite } from "../suite/find-unloaded-suite.js";
import { loadFailuresOf, testsOf } from "../suite/test-results.js";

/** Where the old tests could not be run as they were written, and why. */
export function listUnknowable({
  oldTests = [],
  baseRuns,
  baseRules,
  changes,
}: Evidence): { message: string; file?: string }[] {
  const touched = new Set(changes.map(({ file }) => file));
  const seen = new Set(oldTests.map(({ test }) => test.file));
  const suiteFiles = new Set(testsOf(baseRuns).map(({ file }) => file));
  const about = (file: string, why: string) => ({
    file,
    message: `cannot prove that the old tests of ${file} hold: ${why}`,
  });

  const unrun = baseRuns.filter(
    ({ gate, outcome }) => /^(missing|timed_out)$/.test(outcome) && (gate.name === "test" || baseRuns.length === 1),
  );
  const unloaded = loadFailuresOf(baseRuns).filter(({ file }) => touched.has(file) && !seen.has(file));
  const mixed = changes.filter((change) => {
    const { file, before, after } = change;
    if (isTestFile(file) || holdsOnlyTests(change, suiteFiles)) return false;
    const was = listInlineTests(file, before);
    if (was.length === 0) return suiteFiles.has(file);
    // Python's doctests run only where the project asks for them.
    const mayHaveRun = suiteFiles.has(file) || suiteFiles.has(undefined) || file.endsWith(".rs");
    const kept = new Set(listInlineTests(file, after));
    return mayHaveRun && !was.every((test) => kept.has(test));
  });
  const why = findUnloadedSuite(baseRuns, baseRules);
  return [
    ...(why === undefined
      ? []
      : [{ message: `none of the base's tests loads there, so nothing is known to have held: ${why}` }]),
    ...unrun.map(({ gate, outcome }) => {
      const what = outcome === "missing" ? "cannot run" : "does not end in time";
      return { message: `cannot prove that the old tests hold: on the base, \`${gate.command}\` ${what}` };
    }),
    ...unloaded.map(({ file }) => about(file, "as it was, it does not load")),
    ...mixed.map(({ file }) =>
      about(file, "they were edited in the same file as the code; read that part of the diff"),
    ),
  ];
}
