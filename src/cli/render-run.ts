import type { DryRunOutcome } from "../actions/dry-run.js";
import type { RunOutcome } from "../actions/run.js";
import { count, grouped } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import { costOfRow, listCosts, type Spending, totalCost } from "../report/list-costs.js";
import { shellWord, type TaskSummary } from "../report/summarise-run.js";
import { viewVerdict } from "../report/view-verdict.js";
import { renderCheck, renderCriteria, renderVerdict } from "./render-verify.js";
import { paint, renderTable } from "./terminal.js";

export function renderRun(result: RunOutcome): string {
  const command = result.next ?? `specproof report ${shellWord(result.runId ?? "")}`;
  const next = `Next: ${paint("cyan", plainLine(command))}`;
  const ending = [
    `${result.stopped ? paint("yellow", "STOPPED") : renderVerdict(result.verdict)}  ${headline(result)}`,
    next,
  ];
  const blocks = [
    result.stopped ? "" : joinTasks(result.tasks.map(renderTask)),
    renderCosts(result),
    ending.filter(Boolean).join("\n"),
  ];
  return `\n${blocks.filter(Boolean).join("\n\n")}`;
}

export function renderCosts(spending: Spending): string {
  const costs = listCosts(spending);
  const rows = costs.map((row) => {
    const cached = row.cachedTokens > 0 ? ` (${grouped(row.cachedTokens)} cached)` : "";
    return [
      plainLine(row.model, 50),
      count(row.requests, "request"),
      `${row.estimated ? "about " : ""}${grouped(row.promptTokens)} tokens in${cached}, ${grouped(row.completionTokens)} out`,
      costOfRow(row),
    ];
  });
  const total = totalCost(costs);
  return renderTable(total ? [...rows, ["in all", "", "", total]] : rows);
}

/** Tasks of one line each read better as a list. */
function joinTasks(tasks: string[]): string {
  return tasks.join(tasks.some((task) => task.includes("\n")) ? "\n\n" : "\n");
}

function headline({ runId, steps, tasks, branch, nothingToDo }: RunOutcome): string {
  if (nothingToDo) return "nothing to do: every sprint had already landed";
  if (runId === null) return "the spec waits for answers";
  if (steps) return `${steps.filter(({ status }) => status === "completed").length} of ${steps.length} steps completed`;
  return `${tasks.filter(({ commit }) => commit).length} of ${tasks.length} sprints landed on ${plainLine(branch ?? "")}`;
}

/** Failed checks are left to the diagnostics, which have already shown them. */
function renderTask({ title, verdict, commit, reason, criteria, checks }: TaskSummary): string {
  const note = commit?.slice(0, 7) ?? (verdict === "BLOCKED" ? plainLine(reason ?? "") : "");
  const head = [renderVerdict(verdict), paint("bold", plainLine(title, 120)), note && paint("dim", note)]
    .filter(Boolean)
    .join("  ");
  const concerns = viewVerdict({ checks })
    .objections.filter(({ status }) => status === "WARN")
    .map(renderCheck);
  return [head, renderCriteria(criteria), ...concerns].filter(Boolean).join("\n");
}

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
