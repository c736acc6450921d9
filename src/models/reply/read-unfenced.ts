import { isDocument, languageOf } from "../syntax/language-of.js";
import type { SyntaxChecker } from "../syntax/syntax.js";
import { isChatter, isSentence, isSignOff } from "./chatter.js";
import { dropLabel } from "./file-label.js";
import { askForWholeFile, type Problem, type Target } from "./reading.js";

/** A file's text, and what the reply said around it. */
export interface Found {
  body: string;
  chatter: string;
}

function trimChatter(text: string, { file, current = "" }: Target): Found {
  const lines = text.split("\n");
  const had = new Set(current.split("\n"));
  const isContent = (isTalk: (line: string) => boolean) => (line: string) =>
    line.trim() !== "" && (had.has(line) || !isTalk(line));
  const document = isDocument(file);
  // A document may itself start "Here is…", so only a greeting or a line that leads into something is dropped.
  const leadsIn = (line: string): boolean => isChatter(line) && /[:!]$/.test(line.trimEnd());
  const start = lines.findIndex(isContent(document ? leadsIn : isSentence));
  const end = lines.findLastIndex(isContent(document ? isSignOff : isSentence)) + 1;
  if (start < 0) return { body: "", chatter: text };
  const body = dropLabel(lines.slice(start, end).join("\n"), file, current);
  return { body, chatter: [...lines.slice(0, start), ...lines.slice(end)].join("\n") };
}

/** Text with no fence around it is the file only if it parses, where there is a parser. */
export async function readUnfenced(text: string, target: Target, check: SyntaxChecker): Promise<Found | Problem> {
  const { file } = target;
  const language = languageOf(file);
  const found = trimChatter(text, target);
  const { body } = found;
  const isCode = language !== undefined && !isDocument(file);
  // "Done" is a valid program in several languages, and any sentence is valid YAML.
  const onlyWords =
    language === "yaml" ? !/:(?:\s|$)|^[-#[{]/m.test(body) : isCode && /^[A-Z][a-z ,.!?'K]*$/.test(body.trim());
  if (body.trim() === "" || onlyWords) return askForWholeFile("Your reply has no code", file);
  if (language !== "diff" && /^(?:diff --git |--- .*\n\+\+\+ |@@ -\d)/.test(body)) {
    return askForWholeFile("Your reply is a diff", file);
  }
  const syntax = await check(file, body);
  if (syntax.kind === "invalid") {
    return { problem: syntax.problem.replace(/^Fix/, `Send all of ${file} in one fenced code block, and fix`) };
  }
  const hasBraces = ["braces", "style", "go", "rust"].includes(language ?? "");
  if (syntax.kind === "unknown" && hasBraces && body.split("{").length > body.split("}").length) {
    return askForWholeFile("Your reply stops before its braces are closed", file);
  }
  return found;
}
