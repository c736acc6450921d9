import type { Node } from "jsonc-parser";

/** How a document is written, so that what is added looks like the rest. */
export interface Layout {
  text: string;
  eol: string;
  /** One level of indentation. */
  unit: string;
  colon: string;
  comma: string;
}

export function layoutOf(text: string, root: Node): Layout {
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

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

export function spansLines(text: string, { offset, length }: Node): boolean {
  return text.slice(offset, offset + length).includes("\n");
}

/** A value over several lines that continue at `indent` or, with none, on one line. */
export function render({ eol, unit, colon, comma }: Layout, value: unknown, indent?: string): string {
  if (indent !== undefined) return JSON.stringify(value, null, unit).replaceAll("\n", eol + indent);
  if (colon === ":") return JSON.stringify(value);
  return JSON.stringify(value, null, "\t").replace(/(,?)\n\t*/g, (_, separator) => (separator ? comma : ""));
}
