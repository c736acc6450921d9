import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { hiddenMarks } from "./hidden-marks.js";

/** Other people's text, made safe for a terminal or a commit message. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(hiddenMarks, "");
}

export function plainLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = plainText(text).replace(/\s+/g, " ").trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1).replace(/\p{Surrogate}$/u, "")}…` : line;
}

/** Puts text in a Markdown fence that nothing in it can close. `file` gives the language. */
export function fenceText(text: string, file = ""): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  const body = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  return `${fence}${path.extname(file).slice(1)}\n${body}${body.endsWith("\n") ? "" : "\n"}${fence}`;
}
