import { readAsset } from "../../workspace/package-file.js";
import { drawSvg } from "./draw-svg.js";
import { htmlText } from "./html-text.js";
import {
  type Cell,
  countChanges,
  type FileDiff,
  type Mark,
  type ReportDocument,
  type Section,
} from "./report-document.js";

/** With more files than this, or more lines in one, a diff starts folded. */
const maxOpenFiles = 12;
const maxOpenLines = 150;

const lineClasses: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** One page that needs nothing else. Its content security policy forbids scripts and requests all the same. */
export function renderHtml({ title, verdict, summary, facts, sections }: ReportDocument): string {
  return readAsset("report/page.html", {
    style: `<style>\n${readAsset("report/style.css")}\n</style>`,
    title: htmlText(title),
    verdict: htmlText(verdict.text),
    tone: verdict.tone,
    summary: htmlText(summary),
    facts: facts.map(([name, value]) => `<dt>${htmlText(name)}</dt><dd>${htmlText(value)}</dd>`).join("\n"),
    sections: sections.map(renderSection).join("\n"),
  });
}

function renderSection(section: Section): string {
  const { title, lead, items } = section;
  if (items.length === 0 && !lead) return "";
  const parts = [
    `<h2>${title}</h2>`,
    lead && `<p class="lead">${htmlText(lead)}</p>`,
    items.length > 0 && renderItems(section),
  ];
  return `<section id="${title.toLowerCase()}">\n${parts.filter(Boolean).join("\n")}\n</section>`;
}

function renderItems(section: Section): string {
  switch (section.kind) {
    case "table": {
      const head = section.head.map((name) => `<th scope="col">${name}</th>`).join("");
      const rows = section.items.map(
        ({ cells }) => `<tr>${cells.map((cell) => `<td>${renderCell(cell)}</td>`).join("")}</tr>`,
      );
      return `<div class="panel"><table><thead><tr>${head}</tr></thead><tbody>\n${rows.join("\n")}\n</tbody></table></div>`;
    }
    case "list":
      return `<ul class="panel">${section.items.map((cell) => `<li>${renderCell(cell)}</li>`).join("\n")}</ul>`;
    case "graphs":
      return section.items
        .map(
          (graph) =>
            `${graph.title && `<h3>${htmlText(graph.title)}</h3>`}<div class="panel graph" tabindex="0">${drawSvg(graph)}</div>`,
        )
        .join("\n");
    case "diffs":
      return section.items.map((diff) => renderDiff(diff, section.items.length <= maxOpenFiles)).join("\n");
  }
}

function renderMark({ text, tone }: Mark): string {
  return `<span class="mark ${tone}">${htmlText(text)}</span>`;
}

function renderCell({ mark, text, note }: Cell): string {
  return [mark && renderMark(mark), text && htmlText(text), note && `<small>${htmlText(note)}</small>`]
    .filter(Boolean)
    .join(" ");
}

function renderDiff({ file, note, hunks }: FileDiff, amongFew: boolean): string {
  const lines = hunks
    .split("\n")
    .map((line) => `<span class="${lineClasses[line.charAt(0)] ?? "same"}">${htmlText(line)}\n</span>`);
  const summary = `<code>${htmlText(file)}</code> <small>${countChanges(hunks)}${note && ` · ${htmlText(note)}`}</small>`;
  const open = amongFew && lines.length <= maxOpenLines ? " open" : "";
  return `<details class="panel"${open}><summary>${summary}</summary><pre>${lines.join("")}</pre></details>`;
}
