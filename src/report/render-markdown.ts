import { count } from "../formats/figures.js";
import { markdownHead, markdownRow, markdownText } from "../formats/markdown-text.js";
import { fenceText, plainLine, plainText } from "../formats/plain-text.js";
import {
  type Cell,
  countChanges,
  type FileDiff,
  type Mark,
  type ReportDocument,
  type ReportGraph,
  type ReportSection,
} from "./report-document.js";
import type { Tone } from "./view-verdict.js";

/** GitHub's limit for a pull request's description or a comment. */
export const markdownLimit = 65_536;
/** For each section: its heading, lead, table head, and the line that says what was left out. */
const frameRoom = 500;
/** What each section may use before the earlier ones take the rest. */
const firstShare = 4000;

const signs = { good: "✅ ", warn: "⚠️ ", bad: "❌ ", busy: "⏳ ", quiet: "" };
const nouns = { table: "row", list: "item", graphs: "graph", pages: "page", diffs: "diff" };

interface Piece {
  /** Absent when Markdown cannot show it at all. */
  text?: string;
  urgent?: boolean;
  kept?: boolean;
}

/** The report for a pull request, within GitHub's limit. Each section says what it had no room for. */
export function renderMarkdown({ title, verdict, summary, facts, sections }: ReportDocument): string {
  const opening = [
    `## ${renderMark(verdict)}: ${markdownText(title)}`,
    markdownText(summary),
    facts.map(([name, value]) => `- ${name}: ${markdownText(plainLine(value, 300))}`).join("\n"),
  ].join("\n\n");
  const parts = sections.map((section) => ({ section, pieces: piecesOf(section) }));
  let room = markdownLimit - opening.length - frameRoom * parts.length;
  for (const share of [firstShare, markdownLimit]) {
    for (const { pieces } of parts) room -= keepWithin(pieces, Math.min(share, room));
  }
  return [opening, ...parts.flatMap(({ section, pieces }) => renderSection(section, pieces))].join("\n\n");
}

/** Marks the further pieces that fit, the urgent ones first, and returns the room that they take. */
function keepWithin(pieces: Piece[], room: number): number {
  let used = 0;
  for (const piece of [...pieces.filter(({ urgent }) => urgent), ...pieces.filter(({ urgent }) => !urgent)]) {
    const size = (piece.text?.length ?? Infinity) + 2;
    if (piece.kept || used + size > room) continue;
    piece.kept = true;
    used += size;
  }
  return used;
}

function renderSection(section: ReportSection, pieces: Piece[]): string[] {
  if (pieces.length === 0 && !section.lead) return [];
  const kept = pieces.filter((piece) => piece.kept).map(({ text }) => text);
  const head = section.kind === "table" && kept.length > 0 ? [markdownHead(section.head)] : [];
  const body = [...head, ...kept].join(section.kind === "table" || section.kind === "list" ? "\n" : "\n\n");
  const missing = `${pieces.length - kept.length} of ${count(pieces.length, nouns[section.kind])}`;
  return [
    `### ${section.title}`,
    markdownText(section.lead ?? ""),
    section.folded ? folded(section.folded, body) : body,
    kept.length < pieces.length
      ? `_Left out to fit GitHub's limits: ${missing}. The report with \`--format html\` has everything._`
      : "",
  ].filter(Boolean);
}

function piecesOf(section: ReportSection): Piece[] {
  switch (section.kind) {
    case "table":
      return section.items.map(({ cells, urgent }) => ({ text: markdownRow(cells.map(renderCell)), urgent }));
    case "list":
      return section.items.map((cell) => ({ text: `- ${renderCell(cell)}` }));
    case "graphs":
      return section.items.map((graph) => ({ text: renderGraph(graph) }));
    case "pages": {
      const ids = plainLine(section.items.map(({ criterion }) => criterion.text).join(", "), 1000);
      const text = `The HTML report shows the page before and after for ${markdownText(ids)}. Name a \`.html\` file to get it.`;
      return section.items.length > 0 ? [{ text }] : [];
    }
    case "diffs":
      return section.items.map((diff) => ({ text: renderDiff(diff), urgent: diff.hunks.includes("\n!") }));
  }
}

function renderMark({ text, tone }: Mark): string {
  return signs[tone] + markdownText(text);
}

function renderCell({ mark, text = "", note = "" }: Cell): string {
  const line = [mark && renderMark(mark), mark && text ? `**${markdownText(text)}**` : markdownText(text)];
  return [line.filter(Boolean).join(" "), markdownText(note)].filter(Boolean).join("<br>");
}

function renderGraph(graph: ReportGraph): string | undefined {
  const chart = drawMermaid(graph);
  return chart && `${graph.title && `#### ${markdownText(graph.title)}\n\n`}${fenceText(chart, "graph.mermaid")}`;
}

function renderDiff({ file, note, hunks }: FileDiff): string {
  const summary = `<code>${markdownText(file)}</code> ${countChanges(hunks)}${note && ` (${markdownText(note)})`}`;
  return folded(summary, fenceText(plainText(hunks), "change.diff"));
}

function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** Mermaid refuses more than 500 edges, and well before that a page's width makes the nodes unreadable. */
const maxNodes = 80;
const maxEdges = 400;

const strokes: Record<Tone, string> = {
  good: "#2da44e",
  warn: "#bf8700",
  bad: "#e5534b",
  busy: "#4493f8",
  quiet: "#8c959f",
};

/** A flowchart in which other people's text is only ever a label. Undefined for a graph too large to draw. */
export function drawMermaid({ nodes }: ReportGraph): string | undefined {
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const edges = nodes.flatMap(({ id, dependsOn }) =>
    dependsOn.filter((need) => names.has(need)).map((need) => `${names.get(need)} --> ${names.get(id)}`),
  );
  if (nodes.length > maxNodes || edges.length > maxEdges) return undefined;
  const lines = [
    ...nodes.map(
      ({ label, status }, index) => `n${index}["${asLabel(label)}<br>${asLabel(status.text)}"]:::${status.tone}`,
    ),
    ...edges,
    ...[...new Set(nodes.map(({ status }) => status.tone))].map(
      (tone) => `classDef ${tone} stroke:${strokes[tone]},stroke-width:2px`,
    ),
  ];
  return ["flowchart LR", ...lines].join("\n  ");
}

/** Mermaid takes "direction LR" for a statement even between quotes. */
function asLabel(text: string): string {
  return plainLine(text, 48).replace(/[^\p{L}\p{N} ./,·…-]|(?<=direction) /gu, (mark) => `#${mark.codePointAt(0)};`);
}
