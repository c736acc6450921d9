import { plainLine } from "../../formats/plain-text.js";
import { baseName, labelOn } from "./file-label.js";
import { applyEdit, type TextEdit } from "./place-edit.js";
import { type Content, type Problem, unclosedFence } from "./reading.js";
import { scanFences } from "./scan-fences.js";

interface LabelledEdit extends TextEdit {
  /** The file that the reply last named before it. */
  label?: string;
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
function splitEdit(lines: string[], current: string): TextEdit | undefined {
  const dividers = lines.flatMap((line, at) => (divides.test(line) ? [at] : []));
  if (dividers.length > 9) return undefined;
  const own = dividers.filter((at) => at > 0 && current.includes(`${lines.slice(0, at + 1).join("\n")}\n`));
  const at = dividers.length === 1 ? dividers[0] : own.length > 0 ? dividers[own.length] : undefined;
  return at === undefined ? undefined : { search: lines.slice(0, at), replace: lines.slice(at + 1) };
}

const introducesFile =
  /^\W*(?:(?:and|then|now|also|next|finally),? )*(?:in|for|edit|update|change|modify|(?:changes?|edits?) (?:to|in|for)) (?:the )?(?:file )?([^\s,]+)/i;

function labelIn(line: string, file: string): string | undefined {
  const places = line.startsWith("```")
    ? line.slice(3, 300).split(/[\s:="']+/)
    : [introducesFile.exec(line)?.[1] ?? line];
  return places.map((place) => labelOn(place, file)).find(Boolean)?.name;
}

function parseEdits(text: string, current: string, file: string): LabelledEdit[] | Problem {
  const edits: LabelledEdit[] = [];
  let label: string | undefined;
  const outside: string[] = [];
  let open: { indent: number; lines: string[] } | undefined;
  for (const line of text.split("\n")) {
    if (opens.test(line)) {
      if (open) return malformed;
      open = { indent: line.indexOf("<"), lines: [] };
    } else if (closes.test(line)) {
      const edit = open && splitEdit(open.lines, current);
      if (!edit) return malformed;
      if (edits.push({ ...edit, label }) > maxEdits)
        return { problem: `Send at most ${maxEdits} edits, by joining those that are close.` };
      open = undefined;
    } else if (open) open.lines.push(line.slice(0, open.indent).trim() === "" ? line.slice(open.indent) : line);
    else if (/^={7}$|^<{7}|^>{7}/.test(line)) return malformed;
    else {
      outside.push(line);
      label = labelIn(line, file) ?? label;
    }
  }
  if (open) return malformed;
  return scanFences(outside.join("\n")).unclosed ? unclosedFence : edits;
}

/** Applies a reply's search/replace blocks in order, all or none. Both texts have LF line endings. */
export function applyEdits(reply: string, current: string, file: string): Content {
  let text = `\n${current}${current.endsWith("\n") ? "" : "\n"}`;
  const edits = parseEdits(reply, text, file);
  if ("problem" in edits) return edits;
  // Models invent folders, so a path counts against an edit only beside one that is right.
  const labels = edits.flatMap(({ label }) => label ?? []);
  const isRight = (label: string): boolean => `/${file}`.endsWith(`/${label}`) || label.endsWith(`/${file}`);
  const other = labels.find((label) => (labels.some(isRight) ? !isRight(label) : baseName(label) !== baseName(file)));
  if (other) return { problem: `An edit is for ${plainLine(other, 100)}, so send only the edits to ${file}.` };
  for (const edit of edits) {
    const result = applyEdit(text, edit);
    if ("problem" in result) return result;
    text = result.content;
  }
  return { content: text.slice(1) };
}
