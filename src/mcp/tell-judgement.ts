import { plainLine } from "../formats/plain-text.js";
import type { Check, CriterionResult } from "../formats/verdict.js";
import type { Failure } from "../proof/judgement.js";
import { caveatOf, viewVerdict } from "../report/view-verdict.js";
import { clip, firstFew } from "./reply.js";

interface Judged {
  checks: Check[];
  criteria: CriterionResult[];
  failures?: Failure[];
  proving?: string[];
}

/** Only what stands between the work and a PASS, the worst first. What went well is a count. */
export function tellJudgement({ checks, criteria, failures = [], proving }: Judged): string[] {
  const { objections, proven, unproven } = viewVerdict({ checks, criteria });
  return [
    ...firstFew(objections, 5, (check) => `${check.status} ${check.name}: ${clip(plainLine(evidenceOf(check)), 400)}`),
    ...firstFew(failures, 3, ({ test, files, output }) => {
      const subject = [
        test && `test "${plainLine(test, 160)}"`,
        files.length > 0 && `in ${files.slice(0, 3).join(", ")}`,
      ];
      return `- ${subject.filter(Boolean).join(" ") || "output"}: ${clip(plainLine(output), 400)}`;
    }),
    ...(criteria.length > 0 ? [`${proven} of ${criteria.length} criteria proven`] : []),
    ...firstFew(unproven, 5, ({ id, state, evidence }) => plainLine(`- ${id} ${state}: ${evidence}`, 200)),
    ...[caveatOf({ checks, criteria, proving }) ?? []].flat(),
  ];
}

/** The evidence of a broken old test says how to waive the check, which is the person's choice to make. */
function evidenceOf({ name, status, evidence, findings = [] }: Check): string {
  if (name !== "old_tests_hold" || status !== "FAIL") return evidence;
  const files = new Set(findings.flatMap((finding) => (finding.status === "FAIL" && finding.file) || []));
  const place = files.size > 0 ? ` in ${[...files].join(", ")}` : "";
  return `old tests${place} do not pass as they were written. If one is meant to change, tell the user why`;
}
