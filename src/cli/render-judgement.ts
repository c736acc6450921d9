import { plainLine, plainText } from "../formats/plain-text.js";
import type { Check, CriterionResult, Verdict } from "../formats/verdict.js";
import { paint } from "./paint.js";
import { renderTable } from "./render-table.js";

const verdictColours = {
  PASS: "green",
  DONE_WITH_CONCERNS: "yellow",
  WARN: "yellow",
  FAIL: "red",
  BLOCKED: "yellow",
} as const;
const stateColours = { proven: "green", held: "yellow", failed: "red", untested: "red" } as const;

export function renderVerdict(verdict: Verdict | Check["status"], stream?: NodeJS.WriteStream): string {
  return paint(verdictColours[verdict], verdict, stream);
}

export function renderCriteria(criteria: readonly CriterionResult[]): string {
  return renderTable(
    criteria.map(({ id, state, text }) => [plainLine(id), paint(stateColours[state], state), plainLine(text, 300)]),
  );
}

export function renderCheck({ name, status, evidence }: Check): string {
  return `  ${renderVerdict(status)}  ${plainLine(name)}: ${plainText(evidence).replaceAll("\n", "\n        ")}`;
}
