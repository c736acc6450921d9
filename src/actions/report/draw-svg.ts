import { plainLine } from "../../formats/plain-text.js";
import { layOut } from "../../schedule/lay-out.js";
import { htmlText } from "./html-text.js";
import { counted, type Graph } from "./report-document.js";

/** What fits a node, in columns of the stylesheet's monospace font. */
const labelColumns = 25;

export function drawSvg({ title, nodes }: Graph): string {
  const layout = layOut(nodes, { nodeWidth: 204, nodeHeight: 46, columnGap: 44, maxRows: 40 });
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const edges = layout.edges.map(({ path }) => `<path d="${path}m-6 -4l6 4l-6 4"/>`);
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
  const label = htmlText(
    `${title || "Steps"}: ${counted(nodes.length, "node")}, each right of those that it depends on`,
  );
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
