import { checkSyntax } from "../syntax/check-syntax.js";
import { isRefusal } from "./chatter.js";
import { dropReasoning } from "./drop-reasoning.js";
import { extractFile } from "./extract-file.js";
import { type Content, type Target, unclosedFence } from "./reading.js";
import { scanFences } from "./scan-fences.js";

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
