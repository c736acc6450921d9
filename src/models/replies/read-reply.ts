import { checkSyntax } from "../../languages/check-syntax.js";
import { fileTypeOf, isDocument } from "../../languages/file-types.js";
import { mergeDefinitions } from "../../languages/merge-definitions.js";
import type { SyntaxChecker } from "../../languages/syntax.js";
import { applyEdits, editFormat, hasEditMarkers } from "./apply-edits.js";
import { isRefusal } from "./chatter.js";
import { dropReasoning } from "./drop-reasoning.js";
import { findFile } from "./find-file.js";
import { findFragment, keepsEverything } from "./find-fragment.js";
import { askForWholeFile, type Content, mayBeEmpty, type Target, unclosedFence } from "./reading.js";
import { scanFences } from "./scan-fences.js";
import { vetContent, withLineFeeds } from "./vet-content.js";

/** The content is final: it has the file's line endings and BOM, and ends in a newline. */
export function readFileReply(text: string, target: Target): Promise<Content> {
  return extractFile(text, target, checkSyntax);
}

/** The answer of a step that writes no file. Its fences stay, since validation goes by them. */
export function readTextReply(text: string): Content {
  const answer = dropReasoning(text);
  if ("problem" in answer) return answer;
  const content = answer.content.trim();
  if (content.includes("```") && scanFences(content).unclosed) return unclosedFence;
  if (
    isRefusal(content) &&
    /\b(?:can(?:not|['’]t)|unable to|won['’]t) (?:help|assist|comply|fulfil|do that)/i.test(content)
  ) {
    return { problem: "You have everything that you need for this task, so give the answer itself." };
  }
  return { content };
}

const conflictMarker = /^(?:<{7}|>{7})/m;

/** A file may show edit markers itself: in a string, or in a page about them. */
async function holdsMarkersAsText(body: string, { file, current }: Target, check: SyntaxChecker): Promise<boolean> {
  const [first = ""] = body.trimStart().split("\n", 1);
  if (!hasEditMarkers(body) || hasEditMarkers(first)) return false;
  const { kind } = await check(file, body);
  if (kind !== "unknown" && fileTypeOf(file) !== "yaml") return kind === "valid";
  return kind !== "invalid" && (current === undefined || (hasEditMarkers(current) && current.startsWith(`${first}\n`)));
}

/** Bare source that parses as it stands has no reasoning in it, whatever tags its strings hold. */
async function readAnswer(reply: string, { file, current }: Target, check: SyntaxChecker): Promise<Content> {
  const strict = /^(?:code:|json|toml)/.test(fileTypeOf(file) ?? "");
  const bare = strict && reply.includes("</") && !reply.includes("```") && !reply.trimStart().startsWith("<");
  if (bare && (await check(file, reply)).kind === "valid") return { content: reply.replaceAll("\r\n", "\n") };
  return dropReasoning(reply, current);
}

async function readContent(text: string, target: Target, check: SyntaxChecker): Promise<Content> {
  const { file, current, editsOnly } = target;
  const marked = hasEditMarkers(text);
  if (editsOnly) {
    if (marked) return applyEdits(text, current ?? "", file);
    return { problem: `You saw only part of ${file}, so send each change as ${editFormat}.` };
  }
  const found = await findFile(text, target, check);
  if (marked && ("problem" in found || !(await holdsMarkersAsText(found.body, target, check)))) {
    const edited = applyEdits(text, current ?? "", file);
    return "problem" in edited && current === undefined
      ? askForWholeFile("There is no file to edit yet", file)
      : edited;
  }
  if ("problem" in found) return found;
  const { body, chatter } = found;
  if (conflictMarker.test(body) && !conflictMarker.test(current ?? "")) {
    const { kind } = await check(file, body);
    const replacesFile = kind === "unknown" && current !== undefined && (!isDocument(file) || body.startsWith("<<<"));
    if (kind === "invalid" || replacesFile)
      return askForWholeFile("Your code has stray <<<<<<< or >>>>>>> lines", file);
  }
  if (target.definitionsOnly && current !== undefined) {
    const merged = await mergeDefinitions(file, current, body, target.seen);
    if (target.seen !== undefined && merged === current.trimEnd())
      return { problem: "Your code changes nothing of what you were shown, so change that as the task asks." };
    if (merged !== undefined) return { content: merged };
    if (target.seen !== undefined)
      return {
        problem: "Your code has no clear place in the file, so send only whole functions, and a method in its class.",
      };
    if (!keepsEverything(body, target)) return askForWholeFile("Your code has no clear place in the file", file);
  }
  return findFragment(body, chatter, target) ?? { content: body.replace(/^\n+/, "").replace(/(?<!\n)\n+$/, "") };
}

/** Only an empty fence says that a file is meant to be empty, and it never wipes one that holds something. */
function isMeantEmpty(text: string, { file, current = "" }: Target): boolean {
  if (!mayBeEmpty(file) || current.trim() !== "") return false;
  const { blocks, unclosed } = scanFences(text);
  return !unclosed && blocks.length > 0 && blocks.every(({ body }) => body.trim() === "");
}

/** The file that a reply amounts to, ready to store, or why it must not be written. Pure, given a pure checker. */
async function extractFile(reply: string, stored: Target, check: SyntaxChecker): Promise<Content> {
  const answer = await readAnswer(reply, stored, check);
  if ("problem" in answer) return answer;
  const target = { ...stored, current: stored.current && withLineFeeds(stored.current) };
  if (isMeantEmpty(answer.content, target)) return { content: "" };
  const read = await readContent(answer.content, target, check);
  if ("problem" in read) return read;
  const { content } = read;
  if (content.trim() === "") return askForWholeFile("Your reply would leave the file empty", target.file);
  return vetContent(content, stored, check);
}
