import type { DryRunOutcome } from "../actions/dry-run.js";
import { plainLine } from "../formats/plain-text.js";
import { count } from "./figures.js";
import { renderTable } from "./render-table.js";

export function renderDryRun({ steps = [], sprints = [], verdict }: DryRunOutcome): string {
  if (verdict === "BLOCKED") return "";
  const rows = [
    ...steps.map(({ id, description, file, status, promptTokens }) => [
      `step ${id}`,
      plainLine(file ?? description, 44),
      status === "completed" ? "done already" : promptTokens ? `about ${promptTokens} tokens` : "does not fit",
    ]),
    ...sprints.map(({ title, criteria, landed, plan }) => [
      plainLine(title, 40),
      count(criteria.length, "criterion", "criteria"),
      landed ? "landed already" : plan ? "has a plan" : "to be planned",
    ]),
  ];
  return `${renderTable(rows)}\n\nDry run: no model was called, and nothing was written.`;
}
