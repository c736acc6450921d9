import { plainLine } from "../../formats/plain-text.js";
import { type Content, type Problem, unclosedFence } from "./reading.js";
import { scanFences } from "./scan-fences.js";

export interface Edit {
  search: string[];
  replace: string[];
}

const maxEdits = 200;
const opens = /^[ \t]*<{3,9} ?(?:SEARCH|ORIGINAL)>?[ \t]*$/im;
const divides = /^[ \t]*={5,9}[ \t]*$/;
const closes = /^[ \t]*>{3,9} ?(?:REPLACE|UPDATED)[ \t]*$/im;

export const editFormat =
  "a line <<<<<<< SEARCH, the exact old lines, one line =======, the new lines and a line >>>>>>> REPLACE";
const malformed = { problem: `An edit is malformed, so write each one as ${editFormat}.` };

export function hasEditMarkers(text: string): boolean {
  return opens.test(text) || closes.test(text);
}

/** The text to find may hold a divider of its own, such as a heading's underline: then the file has it there too. */
function splitEdit(lines: string[], current: string): Edit | undefined {
  const dividers = lines.flatMap((line, at) => (divides.test(line) ? [at] : []));
  if (dividers.length > 9) return undefined;
  const own = dividers.filter((at) => at > 0 && current.includes(`${lines.slice(0, at + 1).join("\n")}\n`));
  const at = dividers.length === 1 ? dividers[0] : own.length > 0 ? dividers[own.length] : undefined;
  return at === undefined ? undefined : { search: lines.slice(0, at), replace: lines.slice(at + 1) };
}

function parseEdits(text: string, current: string): Edit[] | Problem {
  const edits: Edit[] = [];
  const outside: string[] = [];
  let open: { indent: number; lines: string[] } | undefined;
  for (const line of text.split("\n")) {
    if (opens.test(line)) {
      if (open) return malformed;
      open = { indent: line.indexOf("<"), lines: [] };
    } else if (closes.test(line)) {
      const edit = open && splitEdit(open.lines, current);
      if (!edit) return malformed;
      if (edits.push(edit) > maxEdits)
        return { problem: `Send at most ${maxEdits} edits, by joining those that are close.` };
      open = undefined;
    } else if (open) open.lines.push(line.slice(0, open.indent).trim() === "" ? line.slice(open.indent) : line);
    else if (/^={7}$|^<{7}|^>{7}/.test(line)) return malformed;
    else outside.push(line);
  }
  if (open) return malformed;
  return scanFences(outside.join("\n")).unclosed ? unclosedFence : edits;
}

const joinsWord = (text: string, at: number): boolean => /^\w\w$/.test(text.slice(at - 1, at + 1));

/** `text` starts and ends with a newline, so that every line can be found between two. */
export function applyEdit(text: string, edit: Edit): Content {
  const search = edit.search.join("\n");
  if (search.trim() === "") {
    if (text.trim() === "") return { content: `\n${edit.replace.join("\n")}\n` };
    return { problem: "A SEARCH part is empty, so put in it the existing lines next to where the new ones belong." };
  }
  const wholeLines = text.includes(`\n${search}\n`);
  const [old, replacement] = wholeLines
    ? [`\n${search}\n`, ["", ...edit.replace, ""].join("\n")]
    : [search, edit.replace.join("\n")];
  const at = text.indexOf(old);
  const subject = `The SEARCH text that starts "${plainLine(search.trim().slice(0, 200), 60)}"`;
  if (at < 0 || joinsWord(text, at) || joinsWord(text, at + old.length)) {
    return { problem: `${subject} is not in the file, so copy the old lines exactly, with their indentation.` };
  }
  if (text.includes(old, at + 1)) {
    return { problem: `${subject} is in the file more than once, so add the lines around it until it is unique.` };
  }
  return { content: text.slice(0, at) + replacement + text.slice(at + old.length) };
}

/** Applies a reply's search/replace blocks in order, all or none. Both texts have LF line endings. */
export function applyEdits(reply: string, current: string): Content {
  let text = `\n${current}${current.endsWith("\n") ? "" : "\n"}`;
  const edits = parseEdits(reply, text);
  if ("problem" in edits) return edits;
  for (const edit of edits) {
    const result = applyEdit(text, edit);
    if ("problem" in result) return result;
    text = result.content;
  }
  return { content: text.slice(1) };
}
