import { estimateTokens } from "../../models/model.js";

const mark = "\n(cut short)";

/** The start of `text` within `tokens`, ending with a whole line where there is one. */
export function clipText(text: string, tokens: number): string {
  if (estimateTokens(text) <= tokens) return text;
  const start = Buffer.from(text).toString("utf8", 0, Math.max(0, Math.floor(tokens - 1) * 3 - mark.length));
  return start && start.slice(0, start.includes("\n") ? start.lastIndexOf("\n") : -1) + mark;
}
