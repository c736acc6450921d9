// The journal keeps what a model was told. A person is told what happened.
import type { EventOf, RecordedJudgement } from "./events.js";

/** A refused reply's problem reads "fault, so do this", and only the fault is news. Other orders are shown as a quotation. */
export function faultOf(problem: string): string {
  const fault = problem.replace(/^([A-Z].*), so .*/s, "$1.").replace(/^Your /, "The ");
  return /^(You|Send|Add|Fix) /.test(fault) ? `The model was told: “${problem}”` : fault;
}

export function objectionsOf({ checks }: Pick<RecordedJudgement, "checks">, wanted: "FAIL" | "WARN" = "FAIL"): string {
  return checks.flatMap(({ name, status, evidence }) => (status === wanted ? `${name}: ${evidence}` : [])).join("\n");
}

/** What went wrong with a call, in a few words. */
export function troubleOf({
  outcome,
  exitCode,
}: Pick<EventOf<"tool_answered">, "outcome" | "exitCode">): string | undefined {
  if (exitCode === null) return "cut short";
  if (exitCode) return `exit code ${exitCode}`;
  return { ok: undefined, error: "a bad call", refused: "sent back", weak: "sent back for a stronger test" }[outcome];
}
