import type { Statement } from "../source/parse-script.js";

/** A statement without what a formatter changes. The `renamed` names all read alike. */
export function shapeOfScript(statement: Statement, renamed: ReadonlySet<string>): string {
  return JSON.stringify(statement, (key, value: unknown) => {
    if (key === "start" || key === "end" || key === "raw") return undefined;
    if (typeof value === "bigint") return `${value}n`;
    return key === "name" && typeof value === "string" && renamed.has(value) ? "\0" : value;
  });
}

const pythonToken =
  /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*|\n[ \t]*|\p{ID_Continue}+|\S/gu;

/** The same for Python, where indentation counts outside brackets. */
export function shapeOfPython(text: string, renamed: ReadonlySet<string>): string {
  const tokens: string[] = [];
  let depth = 0;
  for (const [token] of text.replaceAll("\r", "").matchAll(pythonToken)) {
    const isBreak = token.startsWith("\n");
    if (token.startsWith("#") || (isBreak && depth > 0)) continue;
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth--;
    if (isBreak && tokens.at(-1)?.startsWith("\n")) tokens.pop();
    tokens.push(renamed.has(token) ? "\0" : token.replace(/^'|'$/g, '"'));
  }
  return tokens.join(" ").trimEnd();
}
