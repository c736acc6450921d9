import type { Nodes, Paragraph, Table } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmTable } from "micromark-extension-gfm-table";
import { error, Refusal } from "../diagnostic.js";
import { plainLine } from "../plain-text.js";

/** A piece of a document, with what stands under it: a heading's section, a list's lead-in, an item's sub-list. */
export interface MarkdownBlock {
  kind: "heading" | "paragraph" | "item" | "row" | "code";
  /** One line with no markup but code spans. Code keeps its lines. */
  text: string;
  line: number;
  /** 1 to 6 for headings; all else is deeper. */
  depth: number;
  startsBold?: boolean;
  cells?: { header: string; text: string }[];
  parent?: MarkdownBlock;
  children: MarkdownBlock[];
}

const maxLength = 250_000;
const maxNesting = 32;
const labelDepth = 7;
const proseDepth = 8;
const frontMatter = /^---\n(?=[\w-]+:)[\s\S]*?\n---(?=\n)/;
const tooDeep = new RegExp(`^(?:[ \\t]*(?:>|[-*+] |\\d+[.)] )){${maxNesting + 1}}|\\*{200}[^*\\s]`, "m");
/** People put one requirement on each line, with no blank line between, and Markdown joins them. */
const nextEntry = /\n(?=[•·]|(?:N?FR|C|SC)-?\d[\w.-]{0,12}(?: \([^)\n]{0,80}\))? ?[:：])/;
const nextOfKind = /\n(?=[•·]|(?:N?FR|C|SC)-?\d[\w.-]{0,12}(?:[:：]| [^a-z\d]))/;

/** Every block in reading order. Comments and front matter are left out. */
export function outlineMarkdown(markdown: string, file = "spec.md"): MarkdownBlock[] {
  const source = markdown
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[\u00A0\u202F]/g, " ")
    .replace(/[\u2010\u2011]/g, "-")
    .replace(/\u200B/g, "")
    .replace(frontMatter, (matter) => matter.replace(/./g, ""));
  if (source.length > maxLength || tooDeep.test(source)) {
    const message = `${file} is over the limit of ${maxLength} characters or ${maxNesting} levels of nesting`;
    throw new Refusal(error("too_large", message, { file, fix: "split it into several features" }));
  }
  const tree = fromMarkdown(source, { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] });
  const blocks = blocksOf(tree, proseDepth, source);
  const open: MarkdownBlock[] = [];
  for (const block of blocks) {
    while ((open.at(-1)?.depth ?? 0) >= block.depth) open.pop();
    block.parent = open.at(-1);
    block.parent?.children.push(block);
    open.push(block);
  }
  return blocks;
}

export function descendantsOf(block: MarkdownBlock): MarkdownBlock[] {
  return block.children.flatMap((child) => [child, ...descendantsOf(child)]);
}

export function ancestorsOf({ parent }: MarkdownBlock): MarkdownBlock[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

function blocksOf(node: Nodes, depth: number, source: string): MarkdownBlock[] {
  const place = { line: node.position?.start.line ?? 1, children: [] };
  switch (node.type) {
    case "heading":
      return [{ kind: "heading", text: plainLine(textOf(node, source)), depth: node.depth, ...place }];
    case "code":
      return [{ kind: "code", text: node.value, depth: depth + 1, ...place }];
    case "paragraph":
      return paragraphsOf(node, "paragraph", depth, source);
    case "table":
      return rowsOf(node, depth + 1, source);
    case "listItem":
      return node.children.flatMap((child, index) =>
        index === 0 && child.type === "paragraph"
          ? paragraphsOf(child, "item", depth + 1, source)
          : blocksOf(child, depth + 2, source),
      );
    default:
      return "children" in node ? node.children.flatMap((child) => blocksOf(child, depth, source)) : [];
  }
}

function paragraphsOf(node: Paragraph, kind: MarkdownBlock["kind"], depth: number, source: string): MarkdownBlock[] {
  const whole = textOf(node, source);
  const startsBold = node.children[0]?.type === "strong";
  // A short line in bold, or one that ends in a colon, does the work of a heading.
  const isLabel = depth === proseDepth && startsBold && /^[^\n.:]{1,60}:?$/.test(whole);
  const level = isLabel && (node.children.length === 1 || whole.endsWith(":")) ? labelDepth : depth;
  let next = node.position?.start.line ?? 1;
  return whole.split(/^(?:N?FR|C|SC)-?\d/.test(whole) ? nextOfKind : nextEntry).flatMap((part) => {
    const line = next;
    next += part.split("\n").length;
    const text = plainLine(part).replace(/^(?:\[[ xX]\] |[•·] ?)/, "");
    return text
      ? [{ kind: /^[•·]/.test(part) ? "item" : kind, text, line, depth: level, startsBold, children: [] }]
      : [];
  });
}

function rowsOf({ children: [head, ...rows] }: Table, depth: number, source: string): MarkdownBlock[] {
  const headers = head?.children.map((cell) => plainLine(textOf(cell, source)).toLowerCase()) ?? [];
  return rows.map((row) => {
    const cells = row.children
      .map((cell, index) => ({ header: headers[index] ?? "", text: plainLine(textOf(cell, source)) }))
      .filter(({ text }) => !/^[-–—]?$/.test(text));
    const text = cells.map((cell) => cell.text).join(" — ");
    return { kind: "row", text, cells, line: row.position?.start.line ?? 1, depth, children: [] };
  });
}

function textOf(node: Nodes, source: string): string {
  if (node.type === "inlineCode") return `\`${node.value}\``;
  if (node.type === "break") return "\n";
  if (node.type === "html") return /^<(?:!--|\/?(?:br|a|b|strong)\b)/i.test(node.value) ? " " : node.value;
  if (!("children" in node)) return "value" in node ? node.value : "";
  const inner = node.children.map((child) => textOf(child, source)).join("");
  const start = node.position?.start.offset ?? 0;
  const end = node.position?.end.offset ?? 0;
  // Markdown takes 2*a*b and __init__.py for emphasis, which their writer did not mean.
  const isLiteral =
    (node.type === "emphasis" && /\w/.test(source[start - 1] ?? "")) ||
    (node.type === "strong" && source[start] === "_" && /^[a-z_]+$/.test(inner));
  return isLiteral ? source.slice(start, end) : inner;
}

const sections = [
  [
    "outOfScope",
    /^(?:explicit(?:ly)? )?(?:out[- ]of[- ]scope|non[- ]?goals?|not in scope|exclusions|excluded|future work|deferred)\b/,
  ],
  ["nonFunctional", /^(?:non[- ]?functional|nfrs?\b(?!-?\d)|quality attributes)/],
  ["assumptions", /^(?:[\w-]+ (?:and |& )?)?assumptions?\b/],
  ["constraints", /^(?:[\w-]+ )?constraints?\b/],
  ["edgeCases", /^edge cases?\b/],
  ["entities", /^(?:key entities|data model)\b/],
  [
    "references",
    /\b(?:traceability|coverage (?:map|matrix)|change ?log)\b|^(?:clarifications|risks?|success criteria)\b/,
  ],
  ["scenarios", /^(?:[\w-]+ ){0,2}(?:scenarios|user stories|acceptance criteria|acceptance tests)\b|^acceptance:?$/],
  ["requirements", /^(?:[\w-]+ )?requirements\b|^functional\b/],
] as const;

export type SectionKind = (typeof sections)[number][0];

/** The section that a heading, or a lead-in such as "Out of scope:", opens. */
export function sectionOpenedBy({ kind, text, depth }: MarkdownBlock): SectionKind | undefined {
  const opens = kind === "heading" || (kind !== "row" && text.length < 60 && (depth === 7 || text.endsWith(":")));
  if (!opens) return undefined;
  const name = text.toLowerCase().replace(/^\P{L}+/u, "");
  return sections.find(([, pattern]) => pattern.test(name))?.[0];
}

/** The nearest section that we know. The document's title names none, whatever its words. */
export function sectionOf(block: MarkdownBlock): SectionKind | undefined {
  return ancestorsOf(block)
    .filter(({ depth, line }) => depth > 1 || line > 1)
    .map(sectionOpenedBy)
    .find((section) => section !== undefined);
}
