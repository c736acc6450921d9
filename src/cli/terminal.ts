import { createRequire } from "node:module";
import { stripVTControlCharacters, styleText } from "node:util";
import type stringWidth from "string-width";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Colours text for a terminal, and leaves it plain when piped or under NO_COLOR. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Indented rows with their columns lined up. The cells are already safe to print. */
export function renderTable(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  const pad = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd()).join("\n");
}

let measure: typeof stringWidth | undefined;

/** The columns that text takes. The library's Unicode tables cost more than Node's start, so plain text skips them. */
export function widthOf(text: string): number {
  const shown = stripVTControlCharacters(text);
  if (/^[ -~…]*$/.test(shown)) return shown.length;
  measure ??= createRequire(import.meta.url)("string-width").default;
  return measure?.(text) ?? shown.length;
}
