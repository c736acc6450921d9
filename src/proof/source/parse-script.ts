import { type Node, type Program, parseSync } from "oxc-parser";

export type Statement = Program["body"][number];

/** A JavaScript or TypeScript file that parses. */
export interface Script {
  text: string;
  statements: Statement[];
  textOf(node: Pick<Node, "start" | "end">): string;
}

export function isScript(file: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(file) && !/\.d\.[cm]?ts$/.test(file);
}

/** Undefined when the text has a syntax error. */
export function parseScript(file: string, text: string): (Script & { program: Program }) | undefined {
  const lang = /\.[cm]?js$/.test(file) ? "jsx" : undefined;
  const { program, errors } = parseSync(file, text, { lang, preserveParens: false });
  if (errors.length > 0) return undefined;
  return { text, program, statements: program.body, textOf: ({ start, end }) => text.slice(start, end) };
}
