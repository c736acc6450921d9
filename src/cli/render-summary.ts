import type { VerifyOutcome } from "../actions/verify.js";
import { markdownHead, markdownRow, markdownText } from "../formats/markdown-text.js";
import { caveatOf } from "../report/view-verdict.js";
import { tellingChecks } from "./render-verify.js";

/** A verdict as Markdown, for a job summary. */
export function renderSummary(
  result: Pick<VerifyOutcome, "verdict" | "base" | "criteria" | "checks" | "proving">,
): string {
  const { verdict, base, criteria } = result;
  const criteriaRows = criteria.map(({ id, state, text, evidence }) => [id, state, text, evidence]);
  const checkRows = tellingChecks(result).map(({ name, status, evidence }) => [name, status, evidence]);
  const caveat = caveatOf(result);
  const blocks = [
    `## specproof: ${verdict}`,
    `Against ${base.id.slice(0, 7)} (${markdownText(base.chosen)})${caveat ? `; ${caveat}` : ""}.`,
    table(["Criterion", "State", "Promise", "Evidence"], criteriaRows),
    table(["Check", "Status", "Evidence"], checkRows.toReversed()),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n\n`;
}

function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [markdownHead(head), ...rows.map((row) => markdownRow(row.map((cell) => markdownText(cell))))].join("\n");
}
