import { plainLine } from "../../formats/plain-text.js";
import { type Language, languageOf } from "./language-of.js";
import { parseData } from "./parse-data.js";
import { parsePython } from "./parse-python.js";
import { parseScript } from "./parse-script.js";
import { parseGo, parseRust, parseShell } from "./parse-with-program.js";
import { type Fault, faultAt, type Parser, type Syntax } from "./syntax.js";

const maxDepth = 500;

function dataParser(format: keyof typeof parseData): Parser {
  return async (file, text) => {
    const data = await parseData[format](file, text);
    return "value" in data ? "valid" : data;
  };
}

/** A model stuck in a loop can open brackets until a parser's stack overflows, which takes the process with it. */
function withDepthLimit(parser: Parser): Parser {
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

const parsers: Partial<Record<Language, Parser>> = {
  script: withDepthLimit(parseScript),
  python: withDepthLimit(parsePython),
  json: withDepthLimit(dataParser("json")),
  yaml: withDepthLimit(dataParser("yaml")),
  toml: dataParser("toml"),
  go: parseGo,
  rust: parseRust,
  shell: parseShell,
};

function describeFault({ message, line, column }: Fault, text: string): string {
  const lines = text.trimEnd().split("\n");
  const start = Math.max(0, column - 80);
  const source = plainLine((lines[line - 1] ?? lines.at(-1) ?? "").slice(start, start + 400), 160);
  return `Fix the syntax error at line ${line}, column ${column} (${plainLine(message, 200)}): ${source}`;
}

/** Parses the text as the language that the file's name implies. Nothing in it is run. */
export async function checkSyntax(file: string, text: string): Promise<Syntax> {
  const source = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const language = languageOf(file);
  const result = (await (language && parsers[language]?.(file, source))) ?? "unknown";
  return typeof result === "string"
    ? { kind: result }
    : { kind: "invalid", problem: describeFault(result, source), tooDeep: result.tooDeep };
}
