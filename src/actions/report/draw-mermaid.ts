import { plainLine } from "../../formats/plain-text.js";
import type { Graph, Tone } from "./report-document.js";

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
export function drawMermaid({ nodes }: Graph): string | undefined {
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
