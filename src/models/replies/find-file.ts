import { fileTypeOf, fileTypeOfTag, isDocument } from "../../languages/file-types.js";
import { languageOf } from "../../languages/index.js";
import type { SyntaxChecker } from "../../languages/syntax.js";
import { isChatter, isRefusal, isSentence, isSignOff, looksLikeCode } from "./chatter.js";
import { chooseBlock } from "./choose-block.js";
import { baseName, dropLabel, namesFile } from "./file-label.js";
import { askForWholeFile, type Problem, type Target, unclosedFence } from "./reading.js";
import { type FencedBlock, type Fences, scanFences } from "./scan-fences.js";

const maxInnerBlocks = 8;

/** Whether a document came wrapped in a fence. If not, its fences are its own. */
function isWrapped({ blocks, tail }: Fences, { file, current }: Target): boolean {
  const [first] = blocks;
  if (!first) return false;
  const lead = first.lead.split("\n").filter((line) => line.trim() !== "" && !namesFile(line, file));
  if (lead.some((line) => /^(?:# |---$)/.test(line)) || (lead[0] && current?.startsWith(`${lead[0]}\n`))) return false;
  if (blocks.some(({ tag }) => fileTypeOfTag(tag) === "markdown") && lead.length < 4) return !/^#/.test(lead[0] ?? "");
  const plain = fileTypeOf(file) !== "markdown" || (fileTypeOfTag(first.tag) ?? "text") === "text";
  const introduced = lead.every((line) => isChatter(line) || line.includes(baseName(file)));
  // In Markdown, a block that starts with a title is the page; in plain text, a fence has no other use.
  const isPage = fileTypeOf(file) === "markdown" ? first.body.startsWith("# ") : blocks.length === 1;
  return plain && !/^# /m.test(tail) && (introduced || (isPage && lead.length < 3));
}

/** Code with a fence in a string or comment. A fence alone proves nothing: in JavaScript it is a template literal. */
async function isCodeAroundFences(text: string, fences: Fences, file: string, check: SyntaxChecker): Promise<boolean> {
  const lead = (fences.blocks[0]?.lead ?? fences.tail).trim().split("\n");
  if (isSentence(lead[0] ?? "")) return false;
  const startsAsCode =
    fileTypeOf(file) === "yaml" ? lead.some((line) => /: [|>]/.test(line)) : lead.some(looksLikeCode);
  return startsAsCode && !/^\s*(?:```|~~~)/.test(lead[0] ?? "") && (await check(file, text)).kind === "valid";
}

/** An untagged fence inside a string ends a block early; the file then runs on to a later fence. */
async function extendBlock(
  block: FencedBlock,
  text: string,
  fences: Fences,
  file: string,
  check: SyntaxChecker,
): Promise<string> {
  const later = fences.blocks.filter(({ start, info }) => start > block.end && info === "").slice(0, maxInnerBlocks);
  if (later.length === 0 || (await check(file, block.body)).kind !== "invalid") return block.body;
  const lines = text.split("\n");
  for (const { end } of later) {
    const body = [block.body, ...lines.slice(block.end, end)].join("\n");
    if ((await check(file, body)).kind === "valid") return body;
  }
  return block.body;
}

/** Separates a whole file from the talk and other blocks around it. */
export async function findFile(text: string, target: Target, check: SyntaxChecker): Promise<Found | Problem> {
  const { file } = target;
  const fences = scanFences(text, fileTypeOf(file) === "markdown");
  const declined = askForWholeFile("You have everything that you need for this task", file);
  if (fences.blocks.length === 0 && !fences.unclosed)
    return isRefusal(text) ? declined : readUnfenced(text, target, check);

  if (isDocument(file)) {
    if (!isWrapped(fences, target)) {
      // Tildes underline headings in reStructuredText, and need no partner there.
      const cut = scanFences(text).unclosed && (fileTypeOf(file) === "markdown" || text.includes("```"));
      return cut ? unclosedFence : readUnfenced(text, target, check);
    }
  } else if (await isCodeAroundFences(text, fences, file, check)) return readUnfenced(text, target, check);
  if (fences.unclosed) return unclosedFence;

  const block = await chooseBlock(fences.blocks, target, check);
  if ("problem" in block) return block;
  if (isRefusal(block.body) && !isDocument(file)) return declined;
  const chatter = [...fences.blocks.map(({ lead }) => lead), fences.tail].join("\n");
  return { body: await extendBlock(block, text, fences, file, check), chatter };
}

/** A file's text, and what the reply said around it. */
interface Found {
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
async function readUnfenced(text: string, target: Target, check: SyntaxChecker): Promise<Found | Problem> {
  const { file } = target;
  const language = fileTypeOf(file);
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
  const hasBraces = language === "braces" || language === "style" || languageOf(file)?.lineComment === "//";
  if (syntax.kind === "unknown" && hasBraces && body.split("{").length > body.split("}").length) {
    return askForWholeFile("Your reply stops before its braces are closed", file);
  }
  return found;
}
