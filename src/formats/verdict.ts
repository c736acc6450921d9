export const verdicts = ["PASS", "DONE_WITH_CONCERNS", "FAIL", "BLOCKED"] as const;
export type Verdict = (typeof verdicts)[number];

export interface Check {
  name: string;
  status: "PASS" | "WARN" | "FAIL";
  evidence: string;
  /** The objections in `evidence` one by one, each with its place where it has one. */
  findings?: CheckFinding[];
  /** The builder said this of its own work. */
  byBuilder?: boolean;
}

export interface CheckFinding {
  status: "WARN" | "FAIL";
  message: string;
  file?: string;
  line?: number;
}

export const gateNames = ["build", "typecheck", "lint", "test"] as const;
export type GateName = (typeof gateNames)[number];

/** Something that a spec or a sprint contract promises. */
export interface Criterion {
  /** As people see it: `feat-1/AC2`, `NFR1`, or a contract's own `sc-1-3`. */
  id: string;
  /** Its id in spec-kit, OpenSpec or Kiro, where it came from one. */
  source?: string;
  text: string;
  /** The criteria that stand or fall together: a feature's id, else a contract's. */
  feature: string;
  mustHave: boolean;
  /** A test belongs to the criterion when its name holds every id of one of these lists. */
  testIds: string[][];
  /** `test` asks for a test of its own; a gate, or the test gate as `suite`, only has to pass; `manual` is left to a person. */
  method: GateName | "suite" | "manual";
  /** It is about a page, so only a test that opens one in a browser counts. */
  needsBrowser?: boolean;
  /** Set by a sprint that changes no behaviour, so that no test can fail on the old code. */
  preservesBehaviour?: boolean;
}

/** How a passing test fares on the old code, with the names that the change adds declared but empty. */
export const oldCodeResults = [
  "fails",
  "passes",
  "asserts_nothing",
  "does_not_run",
  "does_not_compile",
  "does_not_start",
  "in_source",
  "passes_on_upgrades",
] as const;
export type OldCodeResult = (typeof oldCodeResults)[number];

export interface TestTrial {
  test: string;
  file?: string;
  /** Absent when it was not tried on the old code. */
  before?: OldCodeResult;
  after: "passed" | "failed" | "skipped";
  /** For a browser test: the hashes of pictures of what it last saw, on the old code and on the change. */
  views?: { before?: string; after?: string };
}

export interface CriterionResult {
  id: string;
  /** Its id in spec-kit, OpenSpec or Kiro, where it came from one. */
  source?: string;
  text: string;
  state: "proven" | "held" | "failed" | "untested";
  /** Full names of the tests that belong to it. */
  tests: string[];
  /** What each of them did before and after the change. Older journals do not have it. */
  trials?: TestTrial[];
  /** An earlier sprint met it, so its old code is the commit that the spec started from. */
  metEarlier?: boolean;
  /** Why it has that state, in a sentence. */
  evidence: string;
}

/** What testing the tests saw, line by line. */
export interface DeepFindings {
  unexecuted: { file: string; lines: number[] }[];
  /** `says` ends the sentence "With …, every test still passes". */
  survivors: { file: string; line: number; says: string }[];
  killed: number;
  leftOut?: string;
}

export function verdictOf(checks: readonly Check[]): Verdict {
  if (checks.some(({ status }) => status === "FAIL")) return "FAIL";
  return checks.some(({ status }) => status === "WARN") ? "DONE_WITH_CONCERNS" : "PASS";
}

export function isDone(verdict: Verdict | undefined): boolean {
  return verdict === "PASS" || verdict === "DONE_WITH_CONCERNS";
}
