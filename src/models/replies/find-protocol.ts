import { isRecord } from "../../formats/json/is-record.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { plainLine } from "../../formats/plain-text.js";
import { fileTypeOf, isDocument } from "../../languages/file-types.js";
import type { Problem, Target } from "./reading.js";
import { scanFences } from "./scan-fences.js";

/** What models say to a harness, line by line. */
const signs = [
  {
    what: "an edit marker",
    pattern:
      /^\s*(?:[-+<>=]{3,9} ?(?:SEARCH|REPLACE|ORIGINAL|UPDATED)>?\s*$|\*{3} (?:(?:Begin|End) Patch|(?:Update|Add|Delete) File:)|@@ -\d+(?:,\d+)? \+\d|<\/?(?:old|new)_(?:str|string|text)>)/,
  },
  {
    what: "a tool call",
    pattern:
      /^\s*(?:<\/?(?:\w+:)?(?:tool_calls?|tool_use|function_calls|write_to_file|replace_in_file|apply_diff|(?:write|edit|create)_file)[ >]|<function=|<(?:\w+:)?invoke name=|\[TOOL_(?:CALLS|REQUEST)\])/,
  },
  {
    what: "a chat template's token",
    pattern: /<[|｜][\w▁]{2,40}[|｜]>|<(?:start|end)_of_turn>|<eos>|\[\/INST\]|^(?!.*<s[ >]).*<\/s>\s*$/,
  },
];
const argumentKeys = ["arguments", "parameters", "input", "args", "tool_input", "action_input"];
const fileKeys = /"(?:path|file_?path|file_?name|file|target_file|content|file_text)\\?":\s*\\?"/i;
const calledInCode = /^\s*\[?(?:print\()?(?:\w+\.)?(?:write|edit|create|save)_file\(\s*(?:path|file\w*)\s*=/;

/**
 * Finds protocol that poses as the file's text. A file may hold such text on purpose: in code that parses, between
 * quotes, in a document's samples, or where it has the like already.
 */
export function findProtocol(content: string, { file, current = "" }: Target, parses: boolean): Problem | undefined {
  const refuse = (what: string): Problem => ({ problem: `${what}, so send the text of ${file} and nothing else.` });
  if (isToolCall(content) && !isToolCall(current)) return refuse("That is a tool call");
  const language = fileTypeOf(file);
  if ((parses && language !== "yaml") || language === "diff") return undefined;
  const [lines, oldLines] = [ownLines(content, file), current.split("\n")];
  for (const { what, pattern } of signs) {
    const line = lines.find((text) => pattern.test(text.replace(/(["'`]).{0,200}?\1/g, "")));
    if (line !== undefined && !oldLines.some((text) => pattern.test(text)))
      return refuse(`The line "${plainLine(line, 80)}" holds ${what}`);
  }
  return undefined;
}

function ownLines(content: string, file: string): string[] {
  if (!isDocument(file)) return content.split("\n");
  const { blocks, tail } = scanFences(content);
  return [...blocks.map(({ lead }) => lead), tail].flatMap((text) => text.split("\n"));
}

function isToolCall(text: string): boolean {
  if (calledInCode.test(text)) return true;
  if (!/^\s*[[{]/.test(text) || !fileKeys.test(text)) return false;
  return [parseJson(text, "reply.json").value].flat().some(isCall);
}

function isCall(value: unknown): boolean {
  if (!isRecord(value)) return false;
  if ([value.tool_calls, value.function, value.function_call].flat().some(isCall)) return true;
  const name = value.name ?? value.tool ?? value.tool_name ?? value.action;
  if (typeof name !== "string" || !/write|edit|create|save|replace|patch|read|update/i.test(name)) return false;
  const given = argumentKeys.map((key) => value[key]).find(Boolean) ?? ("name" in value ? undefined : value);
  return Object.keys(value).length <= 5 && fileKeys.test(JSON.stringify(given ?? ""));
}
