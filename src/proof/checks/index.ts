import type { Check } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import { listImpostors } from "../suite/list-impostors.js";
import { listUnrunTests } from "../suite/list-unrun-tests.js";
import { claimsObserved } from "./claims-observed.js";
import { contractHolds } from "./contract-holds.js";
import { criteriaProven } from "./criteria-proven.js";
import { filesMatchDiff } from "./files-match-diff.js";
import { gatesPass } from "./gates-pass.js";
import { gatesUnchanged } from "./gates-unchanged.js";
import { noPlaceholders } from "./no-placeholders.js";
import { oldTestsHold } from "./old-tests-hold.js";

/** Every check, in the order in which it is reported. One that lacks its input, such as a contract, returns nothing. */
export const checks: ((evidence: Evidence) => Check | Check[] | undefined)[] = [
  contractHolds,
  filesMatchDiff,
  (evidence) =>
    gatesPass({
      runs: evidence.runs,
      knownFailures: evidence.rules.knownFailures,
      impostors: listImpostors(evidence),
      addedButNotRun: listUnrunTests(evidence),
    }),
  gatesUnchanged,
  oldTestsHold,
  claimsObserved,
  noPlaceholders,
  criteriaProven,
];
