import { execFile } from "node:child_process";
import { tmpdir } from "node:os";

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

/** Pipes the text to a program that only parses it. A program that is missing or broken gives no verdict. */
export function parseWith(program: string, args: string[], complaint: RegExp): Parser {
  return (_file, text) =>
    new Promise((resolve) => {
      // Away from the project, so that its toolchain file cannot start a download.
      const options = { cwd: tmpdir(), timeout: 20_000, maxBuffer: 2 ** 28, env: { ...process.env, LC_ALL: "C" } };
      const child = execFile(program, args, options, (failure, _stdout, stderr) => {
        const fault = faultIn(stderr, complaint, text);
        resolve(fault ?? (failure ? "unknown" : "valid"));
      });
      // A parser may stop reading at its first error.
      child.stdin?.on("error", () => {}).end(text);
    });
}

function faultIn(stderr: string, complaint: RegExp, text: string): Fault | undefined {
  const { message, line, column } = complaint.exec(stderr)?.groups ?? {};
  if (message === undefined) return undefined;
  // An unexpected end of file is reported past the last line.
  const last = text.trimEnd().split("\n").length;
  return { message, line: Math.min(Number(line ?? last), last), column: Number(column ?? 1) };
}

const maxDepth = 500;

/** A model stuck in a loop can open brackets until a parser's stack overflows, which takes the process with it. */
export function withDepthLimit(parser: Parser): Parser {
  return async (file, text) => {
    let depth = 0;
    // Short string literals are skipped, so that a table of lone brackets does not count as nesting.
    for (const { 0: token, index } of text.matchAll(/"[^"\n]{0,80}"|'[^'\n]{0,80}'|[()[\]{}]/g)) {
      if (token.length === 1) depth = "([{".includes(token) ? depth + 1 : Math.max(0, depth - 1);
      if (depth > maxDepth)
        return { ...faultAt(text, index, `brackets are nested more than ${maxDepth} deep`), tooDeep: true };
    }
    return parser(file, text);
  };
}
