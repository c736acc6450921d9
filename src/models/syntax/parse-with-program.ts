import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import type { Fault, Parser } from "./syntax.js";

/** Pipes the text to a program that only parses it. A program that is missing or broken gives no verdict. */
function parseWith(program: string, args: string[], complaint: RegExp): Parser {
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

const gofmt = parseWith("gofmt", ["-e"], /^<standard input>:(?<line>\d+):(?<column>\d+): (?<message>.+)/m);

/** On standard input gofmt also takes loose statements, which are not a Go file. */
export const parseGo: Parser = async (file, text) => {
  const result = await gofmt(file, text);
  if (result !== "valid" || /^[ \t]*package\s/m.test(text)) return result;
  return { message: "a Go file starts with a package clause", line: 1, column: 1 };
};

export const parseRust = parseWith(
  "rustfmt",
  ["--edition", "2021", "--color", "never"],
  /^error(?:\[E\d+\])?: (?<message>.+)\n +--> <stdin>:(?<line>\d+):(?<column>\d+)/m,
);

export const parseShell = parseWith(
  "bash",
  ["--norc", "-O", "extglob", "-n"],
  /^\S*bash: (?:line (?<line>\d+): )?(?<message>(?:syntax error|unexpected |warning: here-document).*)/m,
);
