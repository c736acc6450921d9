import { plainLine } from "../formats/plain-text.js";
import type { Check, CriterionResult } from "../formats/verdict.js";
import type { Failure } from "../proof/judgement.js";
import { clip, firstFew } from "./reply.js";

interface Judged {
  checks: Check[];
  criteria: CriterionResult[];
  failures?: Failure[];
}

/** Only what stands between the work and a PASS, the worst first. What went well is a count. */
export function tellJudgement({ checks, criteria, failures = [] }: Judged): string[] {
  const objections = ["FAIL", "WARN"].flatMap((wanted) => checks.filter(({ status }) => status === wanted));
  const unproven = criteria.filter(({ state }) => state !== "proven");
  return [
    ...firstFew(objections, 5, ({ status, name, evidence }) => `${status} ${name}: ${clip(plainLine(evidence), 400)}`),
    ...firstFew(failures, 3, ({ test, files, output }) => {
      const subject = [
        test && `test "${plainLine(test, 160)}"`,
        files.length > 0 && `in ${files.slice(0, 3).join(", ")}`,
      ];
      return `- ${subject.filter(Boolean).join(" ") || "output"}: ${clip(plainLine(output), 400)}`;
    }),
    ...(criteria.length > 0 ? [`${criteria.length - unproven.length} of ${criteria.length} criteria proven`] : []),
    ...firstFew(unproven, 5, ({ id, state, evidence }) => plainLine(`- ${id} ${state}: ${evidence}`, 200)),
  ];
}
