// The board runs this in a browser, so it may import types alone.
import type { Check, CheckFinding, CriterionResult, OldCodeResult, TestTrial } from "../formats/verdict.js";

export type Tone = "good" | "warn" | "bad" | "busy" | "quiet";

/** A judgement, sorted for a reader. The terminal, Markdown, HTML, MCP, the hook and the board all draw this. */
export interface VerdictView {
  /** The checks that fail, then those that warn. */
  objections: Check[];
  /** Their findings one by one, in the same order. */
  findings: (CheckFinding & { check: string })[];
  /** A contract's many checks of its form are told as one. */
  passed: Check[];
  proven: number;
  unproven: CriterionResult[];
}

export function viewVerdict(judged: { checks: readonly Check[]; criteria?: readonly CriterionResult[] }): VerdictView {
  const { checks, criteria = [] } = judged;
  const having = (wanted: Check["status"], among = checks): Check[] => among.filter(({ status }) => status === wanted);
  const objections = [...having("FAIL"), ...having("WARN")];
  const ownFrom = Math.max(
    checks.findIndex(({ name }) => name === "files_match_diff"),
    0,
  );
  const ofForm = having("PASS", checks.slice(0, ownFrom)).length;
  const folded: Check[] =
    ofForm > 0 ? [{ name: "contract", status: "PASS", evidence: `${ofForm} checks of its form pass` }] : [];
  const unproven = criteria.filter(({ state }) => state !== "proven");
  return {
    objections,
    findings: objections.flatMap(({ name, status, evidence, findings }) =>
      (findings ?? [{ status: status === "FAIL" ? status : "WARN", message: evidence } as const]).map((finding) => ({
        ...finding,
        check: name,
      })),
    ),
    passed: [...folded, ...having("PASS", checks.slice(ownFrom))],
    proven: criteria.length - unproven.length,
    unproven,
  };
}

/** What every view adds to a verdict that rests on no criterion and on no test that fails on the old code. */
export function caveatOf(judged: {
  checks: readonly Check[];
  criteria: readonly CriterionResult[];
  proving?: readonly string[];
}): string | undefined {
  const { checks, criteria, proving } = judged;
  const isUnshown = proving?.length === 0 && criteria.length === 0 && checks.every(({ status }) => status !== "FAIL");
  return isUnshown ? "no test shows the change" : undefined;
}

const tones: [Tone, string[]][] = [
  ["good", ["PASS", "proven", "kept", "completed", "passed", "accepted", "terminal"]],
  ["bad", ["FAIL", "failed", "refused", "sent back"]],
  ["busy", ["starting", "running", "gates running"]],
  ["warn", ["DONE_WITH_CONCERNS", "WARN", "BLOCKED", "held", "untested", "skipped", "stopped", "interrupted", "stale"]],
  ["warn", ["blocked", "needs-clarification", "decision_required", "reworded", "disconnected", "with a fleet"]],
];

/** The colour that a verdict, state or status has everywhere. */
export function toneOf(state: string): Tone {
  return tones.find(([, states]) => states.includes(state))?.[0] ?? "quiet";
}

/** What a test did on the old code, and on the new. */
export const beforeWords: Record<OldCodeResult, string> = {
  fails: "fails",
  passes: "passes too",
  asserts_nothing: "trips over an empty name",
  does_not_run: "does not run",
  does_not_compile: "does not compile",
  does_not_start: "the application does not start",
  in_source: "cannot be run",
  passes_on_upgrades: "passes with the upgrades",
};
export const afterWords = { passed: "passes", failed: "fails", skipped: "skipped" };

/** The browser test whose views stand for a criterion: one that fails, else one that proves it, else any. */
export function trialInView({ trials = [] }: CriterionResult): TestTrial | undefined {
  const seen = trials.filter(({ views }) => views);
  return seen.find(({ after }) => after === "failed") ?? seen.find(({ before }) => before === "fails") ?? seen[0];
}

/** The old code's view and the change's, each with what the test did there. */
export function captionViews({ before, after, views }: TestTrial): { caption: string; id?: string }[] {
  return [
    { caption: `Before: the test ${before ? beforeWords[before] : "was not tried"}`, id: views?.before },
    { caption: `After: the test ${after === "skipped" ? "is " : ""}${afterWords[after]}`, id: views?.after },
  ];
}

export function fateOfAttempt({ problem, sentBack }: { problem?: string; sentBack?: string }): string {
  return problem !== undefined ? "refused" : sentBack !== undefined ? "sent back" : "accepted";
}
