import { changeProven } from "./change-proven.js";
import type { ProofCheck } from "./check.js";
import { codeExecuted } from "./code-executed.js";
import { claimsObserved, contractHolds } from "./contract-holds.js";
import { criteriaProven } from "./criteria-proven.js";
import { deepProof } from "./deep-proof.js";
import { filesMatchDiff } from "./files-match-diff.js";
import { gatesPass } from "./gates-pass.js";
import { gatesUnchanged } from "./gates-unchanged.js";
import { generatedFiles } from "./generated-files.js";
import { migrationsKept } from "./migrations-kept.js";
import { mutantsKilled } from "./mutants-killed.js";
import { noPlaceholders } from "./no-placeholders.js";
import { oldTestsHold } from "./old-tests-hold.js";
import { projectSetUp } from "./project-set-up.js";

/** Every check, in the order in which it is reported. */
export const checks: readonly ProofCheck[] = [
  contractHolds,
  filesMatchDiff,
  gatesPass,
  projectSetUp,
  gatesUnchanged,
  oldTestsHold,
  claimsObserved,
  noPlaceholders,
  migrationsKept,
  generatedFiles,
  changeProven,
  criteriaProven,
  codeExecuted,
  mutantsKilled,
  deepProof,
];
