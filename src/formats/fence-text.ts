import path from "node:path";

/** Puts text in a Markdown fence that nothing in it can close. `file` gives the language. */
export function fenceText(text: string, file = ""): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  const body = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  return `${fence}${path.extname(file).slice(1)}\n${body}${body.endsWith("\n") ? "" : "\n"}${fence}`;
}
