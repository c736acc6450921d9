import { isRecord } from "../../formats/json/is-record.js";
import { plainLine } from "../../formats/plain-text.js";
import { checkSyntax, parseData } from "../../languages/check-syntax.js";
import { fileTypeOf, isDocument } from "../../languages/file-types.js";
import { readJsonReply } from "./read-json-reply.js";
import { mayBeEmpty, type Problem } from "./reading.js";
import { scanFences } from "./scan-fences.js";

interface Validation {
  type: "json" | "syntax_check" | "contains_keys" | "non_empty";
  keys?: readonly string[] | undefined;
}

/** The extension that picks the right dialect for a fence's tag, where the tag is not one itself. */
const extensions = new Map([
  ["javascript", "js"],
  ["node", "js"],
  ["typescript", "ts"],
]);

async function syntaxProblem(file: string, text: string): Promise<string | undefined> {
  const syntax = await checkSyntax(file, text);
  return syntax.kind === "invalid" ? syntax.problem : undefined;
}

async function fencedSyntaxProblem(text: string): Promise<string | undefined> {
  for (const { tag, body } of scanFences(text).blocks) {
    const problem = await syntaxProblem(`block.${extensions.get(tag) ?? tag}`, body);
    // Models tag TSX as plain TypeScript.
    const isTsx = problem && /^(?:ts|typescript)$/.test(tag) && !(await syntaxProblem("block.tsx", body));
    if (problem && !isTsx) return problem;
  }
  return undefined;
}

async function readData(
  content: string,
  file: string | undefined,
  format: keyof typeof parseData,
): Promise<{ value: unknown } | Problem> {
  if (file === undefined) return readJsonReply(content);
  const name = fileTypeOf(file) === format ? file : `${file}.${format}`;
  const problem = await syntaxProblem(name, content);
  if (problem) return { problem: problem.replace("the syntax", `the ${format.toUpperCase()} syntax`) };
  const data = await parseData[format](name, content.replace(/^\uFEFF/, ""));
  return "value" in data ? data : { problem: data.message };
}

const listed = (keys: readonly string[]): string => keys.map((key) => `"${plainLine(key, 80)}"`).join(", ");

async function keysProblem(
  content: string,
  keys: readonly string[],
  file: string | undefined,
): Promise<string | undefined> {
  const language = file === undefined || isDocument(file) ? "json" : (fileTypeOf(file) ?? "json");
  if (language !== "json" && language !== "yaml" && language !== "toml") {
    // Source code has no keys, so the names have to appear in it.
    const words = new Set(content.split(/[^\w$]+/));
    const missing = keys.filter((key) => !(/^[\w$]+$/.test(key) ? words.has(key) : content.includes(key)));
    return missing.length > 0 ? `Add what is missing from the file: ${listed(missing)}.` : undefined;
  }
  const data = await readData(content, file, language);
  if ("problem" in data) return data.problem;
  const { value } = data;
  const format = language.toUpperCase();
  if (!isRecord(value)) return `Send one ${format} object, with these top-level keys: ${listed(keys)}.`;
  const missing = keys.filter((key) => !Object.hasOwn(value, key));
  return missing.length > 0 ? `Add these top-level keys to the ${format} object: ${listed(missing)}.` : undefined;
}

/** Applies a step's validation to what was read from its reply, and gives the problem if there is one. */
export async function validateOutput(
  content: string,
  validation: Validation | undefined,
  file: string | undefined,
): Promise<string | undefined> {
  if (validation === undefined) return undefined;
  if (content === "" && validation.type === "syntax_check" && file !== undefined && mayBeEmpty(file)) return undefined;
  if (content.trim() === "") return "Your reply was empty, so send the answer itself.";
  switch (validation.type) {
    case "non_empty":
      return undefined;
    case "syntax_check":
      return file === undefined ? fencedSyntaxProblem(content) : syntaxProblem(file, content);
    case "contains_keys":
      return keysProblem(content, validation.keys ?? [], file);
    case "json": {
      const data = await readData(content, file, "json");
      return "problem" in data ? data.problem : undefined;
    }
  }
}
