import type { ParseError } from "jsonc-parser";
import { plainLine } from "../formats/plain-text.js";
import { type FileType, fileTypeOf } from "./file-types.js";
import { languageOf } from "./index.js";
import { type Fault, faultAt, type Parser, parseWith, type Syntax, withDepthLimit } from "./syntax.js";

function dataParser(format: keyof typeof parseData): Parser {
  return async (file, text) => {
    const data = await parseData[format](file, text);
    return "value" in data ? "valid" : data;
  };
}

const parseShell = parseWith(
  "bash",
  ["--norc", "-O", "extglob", "-n"],
  /^\S*bash: (?:line (?<line>\d+): )?(?<message>(?:syntax error|unexpected |warning: here-document).*)/m,
);

const parsers: Partial<Record<FileType, Parser>> = {
  json: withDepthLimit(dataParser("json")),
  yaml: withDepthLimit(dataParser("yaml")),
  toml: dataParser("toml"),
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
  const type = fileTypeOf(file);
  const parser = languageOf(file)?.checkSyntax ?? (type && parsers[type]);
  const result = (await parser?.(file, source)) ?? "unknown";
  return typeof result === "string"
    ? { kind: result }
    : { kind: "invalid", problem: describeFault(result, source), tooDeep: result.tooDeep };
}

type Data = { value: unknown } | Fault;

/** Files whose own tools allow comments and trailing commas. */
const jsonc =
  /\.(jsonc|code-workspace)$|(^|[\\/])([tj]sconfig[\w.-]*|\.?devcontainer|\.eslintrc|\.babelrc|deno|turbo|tslint|typedoc|\.vscode[\\/][\w.-]+)\.json$/i;

async function parseJson(file: string, text: string): Promise<Data> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: ParseError[] = [];
  const lenient = jsonc.test(file);
  const value: unknown = parse(text, errors, { disallowComments: !lenient, allowTrailingComma: lenient });
  if (errors[0] === undefined) return { value };
  const words = printParseErrorCode(errors[0].error).replace(/\B(?=[A-Z])/g, " ");
  return faultAt(text, errors[0].offset, words.toLowerCase());
}

async function parseYaml(_file: string, text: string): Promise<Data> {
  const { parseAllDocuments } = await import("yaml");
  // The check for repeated keys is quadratic, so only files of an ordinary size get it.
  const options = { prettyErrors: false, logLevel: "silent", uniqueKeys: text.length < 100_000 } as const;
  const documents = parseAllDocuments(text, options);
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) return faultAt(text, error.pos[0], error.message);
  try {
    return { value: documents[0]?.toJS({ maxAliasCount: -1 }) };
  } catch (thrown) {
    if (!(thrown instanceof ReferenceError)) throw thrown;
    return faultAt(text, Math.max(0, text.indexOf(`*${thrown.message.split(": ").at(-1)}`)), thrown.message);
  }
}

async function parseToml(_file: string, text: string): Promise<Data> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return { value: parse(text, { integersAsBigInt: "asNeeded" }) };
  } catch (thrown) {
    if (!(thrown instanceof TomlError)) throw thrown;
    return { message: thrown.message.split("\n", 1).join(""), line: thrown.line, column: thrown.column };
  }
}

export const parseData = { json: parseJson, yaml: parseYaml, toml: parseToml };
