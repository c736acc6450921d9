// What testing the tests finds is a concern and never a fault, and is said as a fact that a reviewer can check.
import type { Check, OldCodeResult } from "../../formats/verdict.js";
import type { DeepEvidence } from "../deep/test-the-tests.js";
import type { Evidence } from "../evidence.js";
import { groupRows } from "../suite/pair-tests.js";
import { conclude, type ProofCheck } from "./check.js";

export const deepProof: ProofCheck = {
  judge: (evidence) => {
    const { deepEvidence: deep } = evidence;
    return deep && [codeNotFitted(deep), testsCanFail(deep, evidence)];
  },
};

/** A builder can answer these with better work. */
export const deepChecks = ["code_executed", "mutants_killed", "code_not_fitted", "tests_can_fail"];

function codeNotFitted({ fitted }: DeepEvidence): Check {
  return conclude("code_not_fitted", {
    concerns: fitted,
    otherwise: "no added code was seen to be fitted to its tests",
  });
}

/** Of a test with no assertion, only what was seen on the old code is said. One that failed there can fail. */
const idleWords: Partial<Record<OldCodeResult, string>> = {
  passes: "asserts nothing, and passes on the old code too",
  asserts_nothing: "checks no result: on the old code it only trips over a name that is declared but empty",
};

function testsCanFail({ weakTests }: DeepEvidence, { onOldCode }: Evidence): Check {
  const rowsOf = groupRows([...onOldCode.keys()]);
  return conclude("tests_can_fail", {
    concerns: weakTests.flatMap(({ test, ...finding }) => {
      if (!test) return finding;
      const result = onOldCode.get(test);
      const failed = rowsOf.get(test)?.some((row) => onOldCode.get(row) === "fails");
      const words = result && !failed && idleWords[result];
      return words ? { ...finding, message: `${finding.message} ${words}` } : [];
    }),
    otherwise: "no added test was seen to be unable to fail",
  });
}
