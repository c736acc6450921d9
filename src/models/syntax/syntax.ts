/** `unknown` means that no parser for the language is at hand. */
export type Syntax = { kind: "valid" } | { kind: "invalid"; problem: string; tooDeep?: boolean } | { kind: "unknown" };

export type SyntaxChecker = (file: string, text: string) => Promise<Syntax>;

/** A parser's first complaint. Lines and columns count from 1. */
export interface Fault {
  message: string;
  line: number;
  column: number;
  /** No parser can be trusted with this text. */
  tooDeep?: boolean;
}

export type Parser = (file: string, text: string) => Promise<Fault | "valid" | "unknown">;

export function faultAt(text: string, offset: number, message: string): Fault {
  const before = text.slice(0, offset);
  return { message, line: before.split("\n").length, column: before.length - before.lastIndexOf("\n") };
}
