import type { TestResult } from "../runners/runner.js";
import type { DeepEvidence } from "./deep/test-the-tests.js";
import type { RuleTrial } from "./gate-files/try-base-rules.js";
import type { Tried } from "./stages.js";

/** All that was observed. Checks are pure functions of it. */
export interface Evidence extends Tried {
  /** The base's tests that only unapplied sprints have. No user relies on them yet. */
  unapplied?: Set<TestResult>;
  ruleTrials?: RuleTrial[];
  /** Absent unless it was asked for and nothing else fails. */
  deepEvidence?: DeepEvidence;
}
