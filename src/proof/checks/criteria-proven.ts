import type { Check } from "../../formats/verdict.js";
import { type JudgedCriterion, judgeCriteria } from "../criteria/judge-criteria.js";
import { weighCriteria } from "../criteria/weigh-criteria.js";
import type { Evidence } from "../evidence.js";
import { conclude } from "./conclude.js";

export function criteriaProven(evidence: Evidence): Check | undefined {
  if (!evidence.criteria) return undefined;
  const judged = judgeCriteria(evidence);
  const { faults, concerns } = weighCriteria(judged);
  const describe = ({ result }: JudgedCriterion) => `${result.id} is ${result.state}: ${result.evidence}`;
  const proven = judged.filter(({ result }) => result.state === "proven").length;
  const check = conclude("criteria_proven", {
    faults: faults.map(describe),
    concerns: [
      ...(evidence.weakened ?? []),
      ...(judged.length === 0 ? ["there is no criterion to prove"] : concerns.map(describe)),
    ],
    otherwise: `${proven} of ${judged.length} proven${proven < judged.length ? "; the others only had to hold" : ""}`,
  });
  // A link that leads nowhere is no objection in itself, and is told once.
  const untold = evidence.links.dangling.map(({ message }) => message).filter((one) => !check.evidence.includes(one));
  return { ...check, evidence: [check.evidence, ...new Set(untold.slice(0, 5))].join("\n") };
}
