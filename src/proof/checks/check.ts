import { plainLine } from "../../formats/plain-text.js";
import type { Check, CheckFinding } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import type { Failure } from "../judgement.js";

/** One rule of the verdict. */
export interface ProofCheck {
  /** Nothing when it lacks its input, such as a contract. */
  judge(evidence: Evidence): Check | Check[] | undefined;
  /** What a repair has to mend for it. Asked only when the verdict is FAIL. */
  blame?(evidence: Evidence): Failure[];
}

const maxFindings = 10;
const maxFindingLength = 1000;

type Objection = string | Omit<CheckFinding, "status">;

interface Findings {
  faults?: Objection[];
  concerns?: Objection[];
  /** The evidence when there is neither. */
  otherwise: string;
}

/** A check from its findings, one to a line and the worst first. */
export function conclude(name: string, { faults = [], concerns = [], otherwise }: Findings): Check {
  const findings = [...faults.map(findingOf("FAIL")), ...concerns.map(findingOf("WARN"))];
  if (findings.length === 0) return { name, status: "PASS", evidence: otherwise };
  const shown = findings.slice(0, maxFindings);
  const lines = shown.map(({ message }) => message);
  if (findings.length > maxFindings) lines.push(`and ${findings.length - maxFindings} more`);
  return { name, status: faults.length > 0 ? "FAIL" : "WARN", evidence: lines.join("\n"), findings: shown };
}

function findingOf(status: CheckFinding["status"]): (objection: Objection) => CheckFinding {
  return (objection) => {
    const { message, ...place } = typeof objection === "string" ? { message: objection } : objection;
    return { status, message: plainLine(message, maxFindingLength), ...place };
  };
}
