import type { Content } from "./reading.js";
import { scanFences } from "./scan-fences.js";

const tags = [
  ...["think", "thinking", "thought", "reasoning", "reflection", "seed:think"].map(
    (tag) => [`<${tag}>`, `</${tag}>`] as const,
  ),
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|channel>thought", "<channel|>"],
] as const;
const endTokens = [
  "<|return|>",
  "<|end|>",
  "<|im_end|>",
  "<|eot_id|>",
  "<|endoftext|>",
  "<end_of_turn>",
  "<|end_of_solution|>",
];
const maxSections = 16;

const unfinished = { problem: "Your reply held only reasoning, so think less and then give the answer itself." };

/** The first offset at which a tag is markup, and not part of a string, a comment or inline code; else -1. */
function findMarkup(text: string, tag: string, { inFences }: { inFences: boolean }): number {
  if (!text.includes(tag)) return -1;
  const blocks = inFences ? [] : scanFences(text).blocks;
  let offset = 0;
  let next = 0;
  for (const [number, line] of text.split("\n").entries()) {
    while (number >= (blocks[next]?.end ?? Number.POSITIVE_INFINITY)) next++;
    const fenced = number > (blocks[next]?.start ?? Number.POSITIVE_INFINITY);
    let at = fenced ? -1 : line.indexOf(tag);
    for (let tries = 0; at >= 0 && tries < maxSections; tries++, at = line.indexOf(tag, at + 1)) {
      if (!isQuoted(line.slice(0, at), line.slice(at + tag.length))) return offset + at;
    }
    offset += line.length + 1;
  }
  return -1;
}

function isQuoted(before: string, after: string): boolean {
  if ([before, after].every((side) => side.replace(/\\./g, "").split('"').length % 2 === 0)) return true;
  if (before.trim() === "" || after.trimStart().startsWith("```")) return false;
  if (after.trim() === "") return /^\s*(?:\/\/|#|\*\s)|\s(?:\/\/|#) /.test(before);
  return /^["'`/\\)]|^ [a-z]/.test(after) || (/[`'"/(]$/.test(before.slice(-1)) && !/^[{[A-Z]/.test(after));
}

/** The text after one section of reasoning; the same text if there is none; undefined if the section never ends. */
function afterSection(text: string, first: boolean, known: string): string | undefined {
  for (const [open, close] of tags) {
    if (!text.trimStart().startsWith(open)) continue;
    // Reasoning may leave a fence open, which hides its closing tag from the first search.
    const outside = findMarkup(text, close, { inFences: false });
    const end = outside >= 0 ? outside : findMarkup(text, close, { inFences: true });
    return end < 0 ? undefined : text.slice(end + close.length);
  }
  for (const [open, close] of tags) {
    const end = findMarkup(text, close, { inFences: false });
    if (end < 0) continue;
    const line = text.slice(text.lastIndexOf("\n", end) + 1, end + close.length);
    if (known.includes(line) && line !== close) continue;
    // A chat template can supply the opening tag, so that only the closing one is in the reply.
    const start = text.lastIndexOf(open, end);
    if (start < 0 && first) return text.slice(end + close.length);
    const [before, after] = [text.slice(0, start), text.slice(end + close.length)];
    const besideAnswer = /^```/m.test(before + after) && !/^#/.test(before.trimStart());
    if (start > 0 && text[start - 1] === "\n" && besideAnswer) return before + after;
  }
  return text;
}

function finalChannel(text: string): string | undefined {
  const start = text.trimStart();
  const marker = /<\|channel\|>final[^\n]{0,40}?<\|message\|>/.exec(text);
  const after = marker ? text.slice(marker.index + marker[0].length) : undefined;
  if (/^<\|(?:channel|start)\|>/.test(start)) return after;
  if (marker && text.slice(0, marker.index).endsWith("<|end|><|start|>assistant") && !/^["'`]/.test(after ?? "")) {
    if (!scanFences(text.slice(0, marker.index)).unclosed) return after;
  }
  // Some servers strip the special tokens and leave the channels' names.
  const bare = start.startsWith("analysis") ? text.indexOf("assistantfinal") : -1;
  return bare < 0 ? text : text.slice(bare + "assistantfinal".length);
}

/**
 * The answer in a reply, with LF line endings and without reasoning or a chat template's tokens.
 * A tag in a line that is also in the `known` text is content.
 */
export function dropReasoning(reply: string, known = ""): Content {
  let text = finalChannel(reply.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"));
  for (let section = 0; text !== undefined && section < maxSections; section++) {
    const rest: string | undefined = afterSection(text, section === 0, known);
    if (rest === text) break;
    text = rest?.replace(/^ +(?=\S)/, "");
  }
  if (text === undefined) return unfinished;
  const trimmed = text.trim();
  const token = endTokens.find((end) => trimmed.endsWith(end));
  if (token) text = text.trimEnd().slice(0, -token.length);
  else if (trimmed.startsWith("<answer>") && trimmed.endsWith("</answer>")) text = trimmed.slice(8, -9);
  text = text.replace(/^\s*<\|begin_of_solution\|>/, "");
  if (text.trim() !== "") return { content: text };
  return reply.trim() === "" ? { problem: "Your reply was empty, so send the answer itself." } : unfinished;
}
