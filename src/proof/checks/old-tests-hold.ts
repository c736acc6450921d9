import { plainLine } from "../../formats/plain-text.js";
import type { Check } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import { outcomeAsWritten, weighOldTests } from "../old-tests/weigh-old-tests.js";
import { describeTest, loadFailuresOf } from "../suite/test-results.js";
import { conclude } from "./conclude.js";

export function oldTestsHold(evidence: Evidence): Check | undefined {
  const { oldTests, baseRuns, changes } = evidence;
  if (!oldTests) return undefined;
  const { broken, declared, dropped } = weighOldTests(evidence);
  const touched = new Set(changes.map(({ file }) => file));
  const seen = new Set(oldTests.map(({ test }) => test.file));
  const unknowable = loadFailuresOf(baseRuns).filter(({ file }) => touched.has(file) && !seen.has(file));
  const fix = "mend the code, or declare the test under tests_changed";
  return conclude("old_tests_hold", {
    faults: broken.map(
      (old) => `${describeTest(old.test)}, as the base wrote it, ${plainLine(outcomeAsWritten(old), 250)}; ${fix}`,
    ),
    concerns: [
      ...declared.map(({ test, reason }) => `${describeTest(test)} no longer holds, as declared: ${reason}`),
      ...dropped.map(
        ({ test, now }) => `${describeTest(test)} still holds, but was ${now ? "skipped" : "removed"}; put it back`,
      ),
      ...unknowable.map(({ file }) => `cannot prove that the old tests of ${file} hold: as it was, it does not load`),
    ],
    otherwise: oldTests.length === 0 ? "the base has no tests" : "no test of the base was broken, bent or dropped",
  });
}
