import { applyEdits, createScanner, type Edit, type Node, type ParseError, parseTree } from "jsonc-parser";
import type { Path } from "../reading.js";

export interface JsonEdit {
  /** A last part of -1 appends to a list. What is missing on the way is created. */
  path: Path;
  /** Undefined removes the key or item. */
  value: unknown;
}

/** Changes only the values named, in the layout around them. `text` must be a document that parseJson reads. */
export function editJson(text: string, edits: JsonEdit[]): string {
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  return bom + edits.reduce((body, edit) => applyEdits(body, changesFor(body, edit)), text.slice(bom.length));
}

function changesFor(text: string, { path, value }: JsonEdit): Edit[] {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (root === undefined || errors.length > 0) throw new Error("cannot edit text that is not JSON");
  const layout = layoutOf(text, root);
  let node = root;
  for (const [depth, key] of path.entries()) {
    if (node.type !== (typeof key === "number" ? "array" : "object")) {
      return value === undefined ? [] : [replace(layout, node, nest(path.slice(depth), value))];
    }
    const child = childOf(node, key);
    if (child === undefined) {
      return value === undefined ? [] : append(layout, node, key, nest(path.slice(depth + 1), value));
    }
    node = child;
  }
  return value === undefined ? remove(text, node) : [replace(layout, node, value)];
}

function childOf({ children = [] }: Node, key: string | number): Node | undefined {
  if (typeof key === "number") return children[key];
  return children.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

function nest(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

const endOf = (node: Node): number => node.offset + node.length;
const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });
const cut = (offset: number, end: number): Edit => ({ offset, length: end - offset, content: "" });

/** A scalar or an empty container has no layout of its own, and follows the container that holds it. */
function isSpread(text: string, node: Node): boolean {
  if (node.type !== "property" && (node.children?.length || !node.parent)) return spansLines(text, node);
  return node.parent !== undefined && isSpread(text, node.parent);
}

function replace(layout: JsonLayout, node: Node, value: unknown): Edit {
  const indent = isSpread(layout.text, node) ? indentAt(layout.text, node.offset) : undefined;
  return { offset: node.offset, length: node.length, content: render(layout, value, indent) };
}

function append(layout: JsonLayout, container: Node, key: string | number, value: unknown): Edit[] {
  const { text, eol } = layout;
  const label = typeof key === "string" ? JSON.stringify(key) + layout.colon : "";
  const last = container.children?.at(-1);
  if (last === undefined) {
    const start = container.offset + 1;
    const inside = text.slice(start, endOf(container) - 1);
    if (!isSpread(text, container)) return [insert(start, label + render(layout, value))];
    const outer = indentAt(text, container.offset);
    const entry = eol + outer + layout.unit + label + render(layout, value, outer + layout.unit);
    return [{ offset: start, length: inside.length, content: inside.trimEnd() + entry + eol + outer }];
  }
  const indent = indentAt(text, last.offset);
  if (!startsLine(text, last.offset)) return [insert(endOf(last), layout.comma + label + render(layout, value))];
  const inline = last.type !== "property" && Boolean(last.children?.length) && !spansLines(text, last);
  const entry = eol + indent + label + render(layout, value, inline ? undefined : indent);
  const { comma, lineEnd } = after(text, last);
  if (comma !== undefined) return [insert(Math.max(lineEnd, comma + 1), `${entry},`)];
  return [insert(endOf(last), ","), insert(lineEnd, entry)];
}

function remove(text: string, node: Node): Edit[] {
  const entry = node.parent?.type === "property" ? node.parent : node;
  const siblings = entry.parent?.children;
  if (siblings === undefined) throw new Error("cannot remove the whole document");
  const previous = siblings[siblings.indexOf(entry) - 1];
  const comma = after(text, entry).comma ?? (previous && after(text, previous).comma);
  const commas = comma === undefined ? [] : [cut(comma, comma + 1)];
  const end = comma === endOf(entry) ? comma + 1 : endOf(entry);
  const before = text.slice(0, entry.offset);
  const rest = text.slice(end);
  // Takes the entry's whole line when it is alone there, else the space on one side of it.
  if (startsLine(text, entry.offset) && /^[ \t]*\r?\n/.test(rest)) {
    const line = cut(before.lastIndexOf("\n") + 1, end + rest.indexOf("\n") + 1);
    return end > endOf(entry) ? [line] : [line, ...commas];
  }
  if (end > endOf(entry)) return [cut(entry.offset, rest.startsWith(" ") ? end + 1 : end)];
  return [cut(previous && before.endsWith(" ") ? entry.offset - 1 : entry.offset, end), ...commas];
}

function startsLine(text: string, offset: number): boolean {
  return text[offset - indentAt(text, offset).length - 1] === "\n";
}

/** The comma that follows an entry, and the end of the comments on its line. */
function after(text: string, entry: Node): { comma?: number; lineEnd: number } {
  const scanner = createScanner(text);
  scanner.setPosition(endOf(entry));
  let comma: number | undefined;
  let lineEnd = endOf(entry);
  let sameLine = true;
  for (;;) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()] ?? "";
    if (!/[\s,/]/.test(first)) return { comma, lineEnd };
    if (first === ",") comma = scanner.getTokenOffset();
    if (/[\r\n]/.test(first)) sameLine = false;
    if (sameLine && /[,/]/.test(first)) lineEnd = scanner.getPosition();
  }
}

/** How a document is written, so that what is added looks like the rest. */
interface JsonLayout {
  text: string;
  eol: string;
  /** One level of indentation. */
  unit: string;
  colon: string;
  comma: string;
}

function layoutOf(text: string, root: Node): JsonLayout {
  const first = root.children?.[0];
  const [key, value] = first?.type === "property" ? (first.children ?? []) : [];
  const tight = key !== undefined && key.offset + key.length + 1 === value?.offset;
  return {
    text,
    eol: /\r?\n/.exec(text)?.[0] ?? "\n",
    unit: (first && indentAt(text, first.offset).slice(indentAt(text, root.offset).length)) || "  ",
    colon: tight ? ":" : ": ",
    comma: tight ? "," : ", ",
  };
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

function spansLines(text: string, { offset, length }: Node): boolean {
  return text.slice(offset, offset + length).includes("\n");
}

/** A value over several lines that continue at `indent` or, with none, on one line. */
function render({ eol, unit, colon, comma }: JsonLayout, value: unknown, indent?: string): string {
  if (indent !== undefined) return JSON.stringify(value, null, unit).replaceAll("\n", eol + indent);
  if (colon === ":") return JSON.stringify(value);
  return JSON.stringify(value, null, "\t").replace(/(,?)\n\t*/g, (_, separator) => (separator ? comma : ""));
}
