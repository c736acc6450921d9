import { fileTypeOfTag } from "../../languages/file-types.js";
import { isChatter } from "./chatter.js";

export interface FencedBlock {
  /** What follows the opening fence, and its first word. */
  info: string;
  tag: string;
  body: string;
  /** The text between the previous block and this one. */
  lead: string;
  /** The lines of the opening and closing fences. */
  start: number;
  end: number;
}

export interface Fences {
  blocks: FencedBlock[];
  /** The text after the last block. */
  tail: string;
  unclosed: boolean;
}

interface Fence {
  indent: number;
  mark: string;
  info: string;
  /** Text that shares the fence's line and comes before it. */
  before: string;
}

function fenceOn(line: string): Fence | undefined {
  const match = /^([ \t]*)(`{3,}|~{3,})/.exec(line);
  if (!match) return undefined;
  const info = line.slice(match[0].length).trim();
  return info.includes("`") ? undefined : { indent: match[1]?.length ?? 0, mark: match[2] ?? "", info, before: "" };
}

/** Small models also open a fence at the end of a sentence, or after a list marker. */
function openingOn(line: string): Fence | undefined {
  const fence = fenceOn(line);
  if (fence || line.length > 400) return fence;
  const [, before, mark = "", info = ""] = /^((?:[A-Z].*[:.!]|[-*]|\d+\.) ?)(`{3,})([\w+#-]*) *$/.exec(line) ?? [];
  if (before === undefined || before.includes("```")) return undefined;
  return { indent: /^[A-Z]/.test(before) ? 0 : before.length, mark, info, before };
}

/** In Markdown an untagged fence may open an inner block: those follow a gap or a colon, and code follows them. */
function opensInnerBlock(lines: string[], at: number): boolean {
  const next = lines[at + 1]?.trim() ?? "";
  return (
    next !== "" &&
    !isChatter(next) &&
    !fenceOn(next) &&
    (/^$|^#|:$/.test(lines[at - 1]?.trim() ?? "") || !next.endsWith(":"))
  );
}

function findClosing(lines: string[], start: number, opening: Fence, markdown: boolean, lastFence: number): number {
  let depth = 0;
  for (let at = start + 1; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const fence = fenceOn(line);
    if (!fence && at === lastFence && depth === 0 && line.trimEnd().endsWith(opening.mark)) return at;
    if (!fence?.mark.startsWith(opening.mark)) continue;
    if (fence.indent > opening.indent + 1 && at < lastFence) continue;
    if (fence.info !== "") depth++;
    else if (depth > 0) depth--;
    else if (markdown && at < lastFence && opensInnerBlock(lines, at)) depth++;
    else return at;
  }
  return -1;
}

/** Takes off the fence's indentation, unless the code was not indented along with it. */
function dedent(lines: string[], indent: number): string[] {
  const indented = lines.every((line) => line.slice(0, indent).trim() === "");
  return indented ? lines.map((line) => line.slice(indent)) : lines;
}

/** Finds the outermost fenced blocks. Unlike CommonMark it lets fences of one length nest, as models write them. */
export function scanFences(text: string, untaggedIsMarkdown = false): Fences {
  const lines = text.split("\n");
  const lastFence = lines.findLastIndex((line) => fenceOn(line) !== undefined || line.trimEnd().endsWith("```"));
  const blocks: FencedBlock[] = [];
  let from = 0;
  for (let start = 0; start < lines.length; start++) {
    const opening = openingOn(lines[start] ?? "");
    if (!opening) continue;
    const tag = /^[\w+#-]*/.exec(opening.info)?.[0].toLowerCase() ?? "";
    const markdown = fileTypeOfTag(tag) === "markdown" || (untaggedIsMarkdown && !fileTypeOfTag(tag));
    const end = findClosing(lines, start, opening, markdown, lastFence);
    if (end < 0) return { blocks, tail: lines.slice(from).join("\n"), unclosed: true };
    const closing = lines[end] ?? "";
    const glued = fenceOn(closing) ? [] : [closing.trimEnd().slice(0, -opening.mark.length)];
    const body = dedent([...lines.slice(start + 1, end), ...glued], opening.indent).join("\n");
    const lead = [...lines.slice(from, start), opening.before].join("\n");
    blocks.push({ info: opening.info, tag, body, lead, start, end });
    from = end + 1;
    start = end;
  }
  return { blocks, tail: lines.slice(from).join("\n"), unclosed: false };
}
