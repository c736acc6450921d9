import { type Check, type CriterionResult, isDone, type Verdict } from "../verdict.js";

interface Validation {
  taskId: string;
  verdict: Verdict;
  checks: Check[];
  criteria: CriterionResult[];
  tree?: string;
}

const nextMoves = { PASS: "none", DONE_WITH_CONCERNS: "none", FAIL: "retry_builder", BLOCKED: "ask_user" } as const;

/** validation.json. RStack's `status` is only ever PASS or FAIL, so the verdict stands beside it. */
export function validationDocument({ taskId, verdict, checks, criteria, tree }: Validation): object {
  const listed = checks.map(({ name, status, evidence }) => ({ name, status, evidence }));
  return {
    task_id: taskId,
    validator: "specproof",
    harness: "specproof",
    model: null,
    status: isDone(verdict) ? "PASS" : "FAIL",
    checks: listed,
    issues: listed.filter(({ status }) => status === "FAIL"),
    retry_recommendation: nextMoves[verdict],
    verdict,
    criteria,
    ...(tree !== undefined && { tree }),
  };
}
