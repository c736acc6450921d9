import { stripVTControlCharacters } from "node:util";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

/** Beyond this a line is data, not prose, and the terminal may break it where it likes. */
const longestProse = 4000;
const endsInCommand = /: specproof [a-z]/;

/**
 * Breaks long lines between words. A table's row carries on under its last column, and any other line under its own
 * start, or `hang` cells in if that is further. A command to type stays on one line, so that it can be copied.
 */
export function wrapLines(text: string, columns: number, hang = 0): string {
  const wrap = (line: string): string => {
    if (line.length > longestProse || stringWidth(line) <= columns) return line;
    if (endsInCommand.test(stripVTControlCharacters(line))) return line;
    const head = headOf(line, columns);
    const indent = Math.max(stringWidth(head), hang);
    const rest = wrapAnsi(line.slice(head.length), Math.max(columns - indent, 10));
    return head + rest.replaceAll("\n", `\n${" ".repeat(indent)}`);
  };
  return text.split("\n").map(wrap).join("\n");
}

/** A bullet, or all up to the last gap between columns that leaves room for words after it. */
function headOf(line: string, columns: number): string {
  let head = /^ ?[-*] /.exec(line)?.[0] ?? "";
  for (const gap of line.matchAll(/ {2,}/g)) {
    const longer = line.slice(0, gap.index + gap[0].length);
    if (stringWidth(longer) > columns * 0.65) break;
    head = longer;
  }
  return head;
}
