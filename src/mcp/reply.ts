import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { type Diagnostic, error, messageOf, Refusal } from "../formats/diagnostic.js";
import { plainLine, plainText } from "../formats/plain-text.js";

/** What a tool tells the model. */
export interface McpReply {
  text: string;
  /** The call did not do its job. A verdict of FAIL is an answer, not an error. */
  isError?: boolean;
}

/** Room for a mission's prompt, which is the one long thing that a model needs whole. */
const longestReply = 24_000;

export function toolResult({ text, isError }: McpReply): CallToolResult {
  return { content: [{ type: "text", text: clip(plainText(text), longestReply) }], isError };
}

export function replyToThrown(thrown: unknown): McpReply {
  if (thrown instanceof Refusal) return { text: lines(tellDiagnostics(thrown.diagnostics)), isError: true };
  console.error(thrown);
  const fix = "tell the user; the trace is in the MCP server's log";
  return { text: lines(tellDiagnostics([error("unexpected_error", messageOf(thrown), { fix })])), isError: true };
}

export function lines(...parts: (string | string[] | false | undefined)[]): string {
  return parts.flat().filter(Boolean).join("\n");
}

/** Drops the middle, because what to do next comes last. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2) - 2;
  return `${text.slice(0, half)} … ${text.slice(-half)}`.replace(/\p{Surrogate}/gu, "");
}

/** Tells the first few items, and counts the rest. */
export function firstFew<Item>(items: readonly Item[], most: number, tell: (item: Item) => string): string[] {
  const told = items.slice(0, most).map(tell);
  return items.length > most ? [...told, `… and ${items.length - most} more`] : told;
}

/** Errors first, so that the cap never hides one behind warnings. */
export function tellDiagnostics(diagnostics: readonly Diagnostic[], most = 8): string[] {
  const ordered = ["error", "warning"].flatMap((wanted) => diagnostics.filter(({ severity }) => severity === wanted));
  return firstFew(ordered, most, ({ severity, code, message, file, line, fix }) => {
    const place = [file, line].filter(Boolean).join(":");
    const head = plainLine(`${place} ${severity} ${code}:`, 240);
    return lines(`${head} ${clip(message, 600).replaceAll("\n", "\n  ")}`, fix && `  fix: ${clip(fix, 400)}`);
  });
}
