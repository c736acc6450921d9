import type { ParseError } from "jsonc-parser";
import { type Fault, faultAt } from "./syntax.js";

export type Data = { value: unknown } | Fault;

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
