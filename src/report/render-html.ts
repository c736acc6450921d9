import { count } from "../formats/figures.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import { layOut } from "../schedule/lay-out.js";
import { readAsset } from "../workspace/package-file.js";
import type { Cell, FileDiff, Mark, PageViews, ReportDocument, ReportGraph, ReportSection } from "./report-document.js";
import { describeChange, numberLines, startsOpen } from "./show-diff.js";

/** With more nodes than this, a graph starts folded. */
const maxOpenNodes = 48;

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

function renderSection(section: ReportSection): string {
  const { title, lead, items } = section;
  if (items.length === 0 && !lead) return "";
  const parts = [
    `<h2>${title}</h2>`,
    lead && `<p class="lead">${htmlText(lead)}</p>`,
    items.length > 0 && (section.folded ? folded(section.folded, renderItems(section)) : renderItems(section)),
  ];
  return `<section id="${title.toLowerCase()}">\n${parts.filter(Boolean).join("\n")}\n</section>`;
}

function renderItems(section: ReportSection): string {
  switch (section.kind) {
    case "table": {
      const head = section.head.map((name) => `<th scope="col">${name}</th>`).join("");
      const rows = section.items.map(
        ({ cells }) =>
          `<tr>${cells.map((cell, at) => `<td data-label="${section.head[at]}">${renderCell(cell)}</td>`).join("")}</tr>`,
      );
      return `<div class="panel"><table><thead><tr>${head}</tr></thead><tbody>\n${rows.join("\n")}\n</tbody></table></div>`;
    }
    case "list":
      return `<ul class="panel">${section.items.map((cell) => `<li>${renderCell(cell)}</li>`).join("\n")}</ul>`;
    case "graphs":
      return section.items.map(renderGraph).join("\n");
    case "pages":
      return section.items.map(renderPage).join("\n");
    case "diffs":
      return section.items.map((diff) => renderDiff(diff, section.items.length)).join("\n");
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

function renderPage({ criterion, test, views }: PageViews): string {
  const figures = views.map(({ caption, picture }) => {
    const shown = picture
      ? `<label><input type="checkbox" aria-label="Full size"><img src="data:${picture.type};base64,${picture.base64}" alt="The page as ${htmlText(test)} left it"></label>`
      : "<small>No picture.</small>";
    return `<figure><figcaption>${htmlText(caption)}</figcaption>${shown}</figure>`;
  });
  return `<div class="panel page"><p>${renderCell(criterion)}<small>Test: ${htmlText(test)}</small></p>${figures.join("")}</div>`;
}

function renderDiff(diff: FileDiff, files: number): string {
  const { file, note, hunks } = diff;
  const about = [describeChange(diff), note].filter(Boolean).join(" · ");
  const summary = `<code>${htmlText(file)}</code> <small>${htmlText(about)}</small>`;
  if (hunks === "") return `<p class="panel file">${summary}</p>`;
  const lines = numberLines(hunks).map(
    ({ text, kind, number }) =>
      `<span class="${kind}"${number ? ` data-line="${number}"` : ""}>${htmlText(text)}\n</span>`,
  );
  const open = startsOpen(diff, files) ? " open" : "";
  return `<details class="panel"${open}><summary>${summary}</summary><pre>${lines.join("")}</pre></details>`;
}

/** A narrow screen shows the list in the picture's place. */
function renderGraph(graph: ReportGraph): string {
  const { title, nodes } = graph;
  const items = nodes.map(({ label, status }) => `<li>${renderCell({ mark: status, text: label })}</li>`);
  const shown = `<div class="panel graph">${drawSvg(graph)}</div><ul class="panel nodes">${items.join("")}</ul>`;
  const summary = `${count(nodes.length, "node")}, of which ${nodes.filter(({ status }) => status.tone === "bad").length} failed`;
  return (title && `<h3>${htmlText(title)}</h3>`) + (nodes.length > maxOpenNodes ? folded(summary, shown) : shown);
}

function folded(summary: string, body: string): string {
  return `<details><summary class="fold">${htmlText(summary)}</summary>${body}</details>`;
}

/** What fits a node, in columns of the stylesheet's monospace font. */
const labelColumns = 25;
/** What the stylesheet leaves for a graph. */
const maxWidth = 1000;

function drawSvg({ title, nodes }: ReportGraph): string {
  const layout = layOut(nodes, { nodeWidth: 204, nodeHeight: 46, columnGap: 44, maxRows: 40, maxWidth });
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const arrow = layout.downward ? "m-4 -6l4 6l4 -6" : "m-6 -4l6 4l-6 4";
  const edges = layout.edges.map(({ path }) => `<path d="${path}${arrow}"/>`);
  const boxes = layout.nodes.flatMap(({ id, x, y }) => {
    const node = byId.get(id);
    if (!node) return [];
    return [
      `<g class="${node.status.tone}" transform="translate(${x} ${y})"><title>${htmlText(node.label)}</title>`,
      `<rect width="${layout.nodeWidth}" height="${layout.nodeHeight}" rx="6"/>`,
      `<text x="11" y="19">${htmlText(fitLabel(node.label))}</text>`,
      `<text class="status" x="11" y="36">${htmlText(node.status.text)}</text></g>`,
    ].join("");
  });
  const [width, height] = [layout.width + 2, layout.height + 2];
  const label = htmlText(`${title || "Steps"}: ${count(nodes.length, "node")}, each after those that it depends on`);
  const frame = `width="${width}" height="${height}" viewBox="-1 -1 ${width} ${height}" role="group" aria-label="${label}"`;
  return `<svg ${frame}>${[...edges, ...boxes].join("\n")}</svg>`;
}

/** A path loses its folders first. East Asian scripts and emoji take two columns. */
function fitLabel(label: string): string {
  const line = plainLine(label);
  const short = line.length > labelColumns ? line.replace(/^(\d+ · )\S*\/(?=[^\s/]+$)/, "$1…/") : line;
  const wide = short.slice(0, labelColumns).match(/[\u2E80-\uD7AF\uFF00-\uFF60]/g)?.length ?? 0;
  return plainLine(short, labelColumns - Math.ceil(wide / 2));
}

/** Other people's text, for an element's content or a quoted attribute, in HTML or SVG. */
function htmlText(text: string): string {
  return plainText(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
