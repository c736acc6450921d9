import { plainLine } from "../../formats/plain-text.js";
import type { Check } from "../../formats/verdict.js";
import type { Evidence, OldTest } from "../evidence.js";
import { listUnknowable } from "../old-tests/list-unknowable.js";
import { outcomeAsWritten, weighOldTests } from "../old-tests/weigh-old-tests.js";
import { describeTest, loadFailuresOf } from "../suite/test-results.js";
import { conclude } from "./conclude.js";

export function oldTestsHold(evidence: Evidence): Check | undefined {
  const { oldTests } = evidence;
  if (!oldTests) return undefined;
  const { broken, declared, dropped, unproven, redirected } = weighOldTests(evidence);
  const about = ({ test }: OldTest, what: string) => ({
    message: describeTest(test) + what,
    file: test.file,
    line: test.line,
  });
  return conclude("old_tests_hold", {
    faults: broken.map((old) =>
      about(
        old,
        `, as the base wrote it, ${plainLine(outcomeAsWritten(old), 200).replace(/;$/, "")}; ${advise(old, evidence)}`,
      ),
    ),
    concerns: [
      ...declared.map((old) => about(old, ` no longer holds, as declared: ${old.reason}`)),
      ...dropped.map((old) =>
        about(old, ` still holds, but was ${old.now ? "skipped" : "removed or renamed"}; put it back`),
      ),
      ...unproven.map((old) =>
        about(old, " loads only with the new test settings or helpers, so we cannot prove that it holds"),
      ),
      ...redirected.map((old) =>
        about(old, " now imports other code, and fails on the code that it imported before; check who still uses that"),
      ),
      ...listUnknowable(evidence),
    ],
    otherwise: oldTests.length > 0 ? "no test of the base was broken, bent or dropped" : whyNone(evidence),
  });
}

function whyNone({ baseRuns }: Evidence): string {
  return loadFailuresOf(baseRuns).length > 0 ? "no test of the base loaded there" : "the base has no tests";
}

function advise({ test }: OldTest, { contract, sprint }: Evidence): string {
  if (test.status === "failed" && !sprint) {
    return "it failed on the base too: mend the code, or run `specproof init --record-failures` on the base and commit";
  }
  const where = contract || sprint ? "under tests_changed" : "in a commit trailer, `Tests-Changed: <test>: <reason>`";
  return `mend the code, or declare the test ${where}`;
}
