import { plainText } from "./plain-text.js";

/** An underscore inside a word is no markup, so names stay readable in the source. */
const markup = /[&<>|\\`*[\]~$@#]|(?<![a-z\d])_|_(?![a-z\d])|^[-+=]|(?<=^\d{1,9})[.)](?![^ \t])/gi;

/** GitHub finds mentions, issue numbers and bare addresses after it decodes entities; a zero-width space parts them. */
const linked = /(?<=@)(?=\w)|(?<=#|\bGH-)(?=\d)|(?<=:)(?=\/\/)|(?<=www)(?=\.)/gi;

/** Other people's text as one line of Markdown that shows it as it is, in a paragraph, a list or a table's cell. */
export function markdownText(text: string, maxLength = 2000): string {
  const shown = text.length > maxLength ? `${text.slice(0, maxLength).replace(/\p{Surrogate}$/u, "")}…` : text;
  return plainText(shown)
    .trim()
    .replace(linked, "\u200B")
    .replace(markup, (mark) => `&#${mark.charCodeAt(0)};`)
    .replaceAll("\u200B", "&#8203;")
    .replaceAll("\n", "<br>");
}

/** The cells are Markdown already. */
export function markdownRow(cells: readonly string[]): string {
  return `| ${cells.join(" | ")} |`;
}

export function markdownHead(names: readonly string[]): string {
  return `${markdownRow(names)}\n${markdownRow(names.map(() => "---"))}`;
}
