import type { VerifyOutcome } from "../actions/verify.js";
import { plainText } from "../formats/plain-text.js";
import { tellingChecks } from "./render-verify.js";

const maxCellLength = 2000;

/** A verdict as Markdown, for a job summary. */
export function renderSummary(result: Pick<VerifyOutcome, "verdict" | "base" | "criteria" | "checks">): string {
  const { verdict, base, criteria } = result;
  const criteriaRows = criteria.map(({ id, state, text, evidence }) => [id, state, text, evidence]);
  const checkRows = tellingChecks(result).map(({ name, status, evidence }) => [name, status, evidence]);
  const blocks = [
    `## specproof: ${verdict}`,
    `Against ${base.id.slice(0, 7)} (${asText(base.chosen)}).`,
    table(["Criterion", "State", "Promise", "Evidence"], criteriaRows),
    table(["Check", "Status", "Evidence"], checkRows.toReversed()),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n\n`;
}

function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(asText).join(" | ")} |`).join("\n");
}

/** An underscore inside a word is no markup, so names stay readable in the source. */
function asText(text: string): string {
  return plainText(text.slice(0, maxCellLength))
    .replace(/[&<>|\\`*[\]~$@]|(?<![a-z\d])_|_(?![a-z\d])/gi, (mark) => `&#${mark.charCodeAt(0)};`)
    .replaceAll("\n", "<br>");
}
