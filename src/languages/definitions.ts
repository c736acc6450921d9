// The statements of a Python, JavaScript or TypeScript file, as things that have a name and can be moved whole.
import { fieldText, type Node } from "./grammar.js";

export const isImport = ({ type, text }: Node): boolean => type.includes("import") || /^[^(]*= require\(/.test(text);

/** What an `export` or a decorator wraps. */
export const bare = (node: Node): Node =>
  node.childForFieldName("declaration") ?? node.childForFieldName("definition") ?? node;

export function nameOf(node: Node): string {
  const inner = bare(node);
  const part = inner.firstNamedChild;
  const exporting = /^export (?:\{|default )/.exec(inner.text)?.[0];
  if (exporting && !inner.childForFieldName("source")) return exporting;
  if (part?.type === "variable_declarator") return fieldText(part, "name");
  if (part?.type.startsWith("assignment")) return fieldText(part, "left");
  return fieldText(inner, "name") || fieldText(inner, "property");
}

export const wordsOf = ({ text }: { text: string }): string[] => text.match(/[\w$]+/g) ?? [];

/** Where a definition starts, with the comments right above it. */
export function startOf(node: Node): number {
  const above = node.previousNamedSibling;
  const trails = above?.previousNamedSibling?.endPosition.row === above?.startPosition.row;
  const isOwn = above?.type === "comment" && !above.text.startsWith("#!") && !trails;
  return isOwn && above.endPosition.row + 1 === node.startPosition.row ? startOf(above) : node.startIndex;
}

export const classBody = (node: Node): Node | null =>
  /^class/.test(bare(node).type) ? bare(node).childForFieldName("body") : null;

export function docstringOf(node: Node): Node | undefined {
  const first = bare(node).childForFieldName("body")?.firstNamedChild;
  return first?.type === "expression_statement" && first.firstNamedChild?.type === "string" ? first : undefined;
}

/** A function's text less its docstring, unless that is about all that it has. */
export function withoutDocstring(node: Node): string {
  const docstring = docstringOf(node);
  const next = docstring?.nextNamedSibling;
  if (!docstring || !next || classBody(node) || /^(?:pass|\.\.\.|raise NotImpl|#)/.test(next.text)) return node.text;
  return (
    node.text.slice(0, docstring.startIndex - node.startIndex) + node.text.slice(next.startIndex - node.startIndex)
  );
}

/** The decorators, or the form of export, that stand before a definition. */
export function wrappersOf(node: Node): string[] {
  const before = node.text.slice(0, bare(node).startIndex - node.startIndex).trim();
  return before ? before.split(/\s+(?=@)/) : [];
}

export const listsExports = (node: Node): boolean =>
  /^(?:module\.exports$|export |__all__$)/.test(nameOf(node)) ||
  /^(?:module\.)?exports\.[\w$]+ = [\w$]+;?$/.test(node.text);
