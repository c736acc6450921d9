import { plainLine } from "../../formats/plain-text.js";
import type { Check } from "../../formats/verdict.js";

const maxFindings = 10;
const maxFindingLength = 500;

interface Findings {
  faults?: string[];
  concerns?: string[];
  /** The evidence when there is neither. */
  otherwise: string;
}

/** A check from its findings, one to a line and the worst first. */
export function conclude(name: string, { faults = [], concerns = [], otherwise }: Findings): Check {
  const findings = [...faults, ...concerns];
  if (findings.length === 0) return { name, status: "PASS", evidence: otherwise };
  const lines = findings.slice(0, maxFindings).map((finding) => plainLine(finding, maxFindingLength));
  if (findings.length > maxFindings) lines.push(`and ${findings.length - maxFindings} more`);
  return { name, status: faults.length > 0 ? "FAIL" : "WARN", evidence: lines.join("\n") };
}
