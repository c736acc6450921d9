import { count, grouped } from "../formats/figures.js";
import { markdownHead, markdownRow, markdownText } from "../formats/markdown-text.js";
import { fenceText, plainLine, plainText } from "../formats/plain-text.js";
import type { Cell, FileDiff, Mark, ReportDocument, ReportGraph, ReportSection } from "./report-document.js";
import { describeChange } from "./show-diff.js";
import type { Tone } from "./view-verdict.js";

/** GitHub's limit for a pull request's description or a comment. */
export const markdownLimit = 65_536;
/** For each section's table head, fold, and the line that says what was left out. */
const frameRoom = 400;
/** How much of a concern stays when not all of it fits. */
const briefLength = 240;
/** The last is dropped first. Before any concern loses its end, all goes but the failures in other sections. */
const byImportance = [
  "Concerns",
  "Commits",
  "Dependencies",
  "Migrations",
  "Cost",
  "Proof",
  "Feedback",
  "Pages",
  "Files",
].concat(["Gates", "Checks", "Steps", "Changes", "Attempts", "Conversation"]);

const signs = { good: "✅ ", warn: "⚠️ ", bad: "❌ ", busy: "⏳ ", quiet: "" };
const nouns = { table: "row", list: "item", graphs: "graph", pages: "page", diffs: "diff" };

interface Piece {
  /** Absent when Markdown cannot show it at all. */
  text?: string;
  /** What stands for it when it does not fit. */
  brief?: string;
  /** Kept before the others of its section. */
  urgent?: boolean;
  kept?: string;
}

/** The report for a pull request, within GitHub's limit. Each section says what it had no room for. */
export function renderMarkdown({ title, verdict, summary, facts, sections }: ReportDocument): string {
  const opening = [
    `## ${renderMark(verdict)}: ${markdownText(title)}`,
    markdownText(summary),
    facts.map(([name, value]) => `- ${name}: ${markdownText(plainLine(value, 300))}`).join("\n"),
  ].join("\n\n");
  const parts = sections.map((section) => ({ section, pieces: piecesOf(section) }));
  const frames = sections.reduce((sum, { lead = "" }) => sum + frameRoom + markdownText(lead).length, 0);
  keepWithin(parts, markdownLimit - opening.length - frames);
  return [opening, ...parts.flatMap(({ section, pieces }) => renderSection(section, pieces))].join("\n\n");
}

/** Every concern in brief, then the rows that failed, and then each section whole, the most important first. */
function keepWithin(parts: { section: ReportSection; pieces: Piece[] }[], room: number): void {
  const rankOf = ({ title }: ReportSection): number => byImportance.indexOf(title);
  const ranked = parts.toSorted((a, b) => rankOf(a.section) - rankOf(b.section));
  const piecesIn = (wanted: (section: ReportSection) => boolean): Piece[] =>
    ranked.flatMap(({ section, pieces }) =>
      wanted(section) ? pieces.toSorted((a, b) => +!a.urgent - +!b.urgent) : [],
    );
  const keep = (piece: Piece, text: string | undefined): void => {
    const more = (text?.length ?? Infinity) - (piece.kept?.length ?? -"\n\n".length);
    if (more > room) return;
    room -= more;
    piece.kept = text;
  };
  for (const piece of piecesIn(({ title }) => title === "Concerns")) keep(piece, piece.brief);
  for (const piece of piecesIn(({ kind, folded }) => kind === "table" && !folded))
    if (piece.urgent) keep(piece, piece.text);
  for (const piece of piecesIn(() => true)) keep(piece, piece.text);
}

function renderSection(section: ReportSection, pieces: Piece[]): string[] {
  if (pieces.length === 0 && !section.lead) return [];
  const kept = pieces.flatMap((piece) => piece.kept ?? []);
  const head = section.kind === "table" && kept.length > 0 ? [markdownHead(section.head)] : [];
  const body = [...head, ...kept].join(section.kind === "table" || section.kind === "list" ? "\n" : "\n\n");
  const cut = pieces.filter(({ kept, text }) => kept !== undefined && kept !== text).length;
  const missing = [
    kept.length < pieces.length &&
      `${grouped(pieces.length - kept.length)} of ${count(pieces.length, nouns[section.kind])}`,
    cut > 0 && `the end of ${count(cut, nouns[section.kind])}`,
  ].filter(Boolean);
  return [
    `### ${section.title}`,
    markdownText(section.lead ?? ""),
    section.folded && body ? folded(section.folded, body) : body,
    missing.length > 0
      ? `_Left out to fit GitHub's limits: ${missing.join(", and ")}. \`specproof report --out report.html\` has everything._`
      : "",
  ].filter(Boolean);
}

function piecesOf(section: ReportSection): Piece[] {
  switch (section.kind) {
    case "table":
      return section.items.map(({ cells, urgent }) => ({
        text: markdownRow(cells.map((cell) => renderCell(cell))),
        urgent,
      }));
    case "list":
      return section.items.map((cell) => ({
        text: `- ${renderCell(cell)}`,
        brief: `- ${renderCell(cell, briefLength)}`,
      }));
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

function renderCell({ mark, text = "", note = "" }: Cell, maxLength = markdownLimit): string {
  const [name, more] = [markdownText(text, maxLength), markdownText(note, maxLength)];
  const line = [mark && renderMark(mark), mark && name ? `**${name}**` : name];
  return [line.filter(Boolean).join(" "), more].filter(Boolean).join("<br>");
}

function renderGraph(graph: ReportGraph): string | undefined {
  const chart = drawMermaid(graph);
  return chart && `${graph.title && `#### ${markdownText(graph.title)}\n\n`}${fenceText(chart, "graph.mermaid")}`;
}

function renderDiff(diff: FileDiff): string {
  const { file, note, hunks } = diff;
  const summary = `<code>${markdownText(file)}</code> ${markdownText(describeChange(diff))}${note && ` (${markdownText(note)})`}`;
  return hunks === "" ? summary : folded(summary, fenceText(plainText(hunks), "change.diff"));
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
