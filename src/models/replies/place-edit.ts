import { plainLine } from "../../formats/plain-text.js";
import type { Content } from "./reading.js";

export interface TextEdit {
  search: string[];
  replace: string[];
}

/** How a line of the edit is indented, and how the file has it. */
interface Indents {
  said: string;
  has: string;
}

const tabWidths = [4, 2, 8];
const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";
const widthOf = (indent: string, tab = 4): number => indent.replaceAll("\t", " ".repeat(tab)).length;
const isBlank = (line: string): boolean => line.trim() === "";
const joinsWord = (text: string, at: number): boolean => /^\w\w$/.test(text.slice(at - 1, at + 1));

/**
 * Applies an edit at its one place: whole lines as they are written, else whole lines apart from indentation and
 * trailing blanks, else part of a line. `text` starts and ends with a newline, so that every line lies between two.
 */
export function applyEdit(text: string, edit: TextEdit): Content {
  const search = edit.search.join("\n");
  if (isBlank(search)) {
    if (isBlank(text)) return { content: `\n${edit.replace.join("\n")}\n` };
    return { problem: "A SEARCH part is empty, so put in it the existing lines next to where the new ones belong." };
  }
  const subject = `The SEARCH text that starts "${plainLine(search.trim().slice(0, 200), 60)}"`;
  const missing = { problem: `${subject} is not in the file, so copy the old lines exactly, with their indentation.` };
  const repeated = {
    problem: `${subject} is in the file more than once, so add the lines around it until it is unique.`,
  };
  function replaceOnce(old: string, replacement: string): Content {
    const at = text.indexOf(old);
    if (at < 0 || joinsWord(text, at) || joinsWord(text, at + old.length)) return missing;
    if (text.includes(old, at + 1)) return repeated;
    return { content: text.slice(0, at) + replacement + text.slice(at + old.length) };
  }
  if (text.includes(`\n${search}\n`)) return replaceOnce(`\n${search}\n`, ["", ...edit.replace, ""].join("\n"));

  const lines = text.split("\n");
  const [at, rival] = findLines(lines, edit.search);
  const asTyped = (): Content => replaceOnce(search, edit.replace.join("\n"));
  if (at === undefined) return asTyped();
  const found = lines.slice(at, at + edit.search.length);
  if (startsMidLine(edit, found)) return asTyped();
  if (rival !== undefined) return repeated;
  const replacement = reindent(edit, found, /^\t/m.test(text) && !/^ {2,}[^\s*]/m.test(text));
  if (!replacement)
    return { problem: `${subject} is indented otherwise in the file, so give the old and new lines as deep as there.` };
  return { content: [...lines.slice(0, at), ...replacement, ...lines.slice(at + found.length)].join("\n") };
}

/** The first two places where the lines stand, whatever blanks are around each. */
function findLines(lines: string[], search: string[]): number[] {
  const bare = (all: string[]): string => all.map((line) => line.trim()).join("\n");
  const [text, wanted] = [bare(lines), `\n${bare(search)}\n`];
  const first = text.indexOf(wanted);
  const places = first < 0 ? [] : [first, text.indexOf(wanted, first + 1)];
  return places.filter((at) => at >= 0).map((at) => text.slice(0, at + 1).split("\n").length - 1);
}

/** Only the first line lacks its indentation: the lines after it already stand as deep as the file has them. */
function startsMidLine({ search, replace }: TextEdit, found: string[]): boolean {
  const [first = "", ...rest] = search;
  const depth = indentOf(found[0] ?? "");
  if (indentOf(first) !== "" || depth === "" || !found.join("\n").includes(search.join("\n"))) return false;
  if (rest.some((line) => !isBlank(line))) return true;
  const [opening = "", ...following] = replace.filter((line) => !isBlank(line));
  const fitsBlock = !/[:{([]\s*$/.test(opening) || widthOf(indentOf(following[0] ?? "")) > widthOf(depth);
  return (
    following.length > 0 && indentOf(opening) === "" && fitsBlock && following.every((line) => line.startsWith(depth))
  );
}

/** The new lines at the depth of those that they replace; undefined when the edit does not say what that is. */
function reindent({ search, replace }: TextEdit, found: string[], fileHasTabs: boolean): string[] | undefined {
  const pairs = search.flatMap((line, at) =>
    isBlank(line) ? [] : [{ said: indentOf(line), has: indentOf(found[at] ?? "") }],
  );
  const known = new Map(pairs.map(({ said, has }) => [said, has]));
  const byDepth = pairs.toSorted((a, b) => widthOf(a.said) - widthOf(b.said));
  const keepsShape = byDepth.every((pair, at) => {
    const before = byDepth[at - 1] ?? pair;
    return pair.said === before.said ? pair.has === before.has : widthOf(pair.has) > widthOf(before.has);
  });
  // After a gap, a line at the margin may belong to the block or be meant for the top level.
  const isMoved = pairs.length === 1 && pairs[0]?.said === "" && pairs[0].has !== "";
  if (!keepsShape || (isMoved && /\S\n\n+\S/.test(replace.join("\n")))) return undefined;

  const shift = shiftOf(pairs, fileHasTabs || pairs.some(({ has }) => has.includes("\t")));
  const unchanged = new Map(search.map((line, at) => [line, found[at]]));
  const lines = replace.map((line) => {
    if (isBlank(line)) return "";
    const indent = known.get(indentOf(line)) ?? shift?.(indentOf(line));
    return unchanged.get(line) ?? (indent === undefined ? undefined : indent + line.trimStart());
  });
  return lines.every((line) => line !== undefined) ? lines : undefined;
}

/** Moves any indentation by as much as all the known ones moved, for the width of a tab that explains them best. */
function shiftOf(pairs: Indents[], inTabs: boolean): ((indent: string) => string | undefined) | undefined {
  const fits = tabWidths.flatMap((tab) => {
    const [by, ...others] = new Set(pairs.map(({ said, has }) => widthOf(has, tab) - widthOf(said, tab)));
    return by !== undefined && others.length === 0 ? [{ tab, by }] : [];
  });
  const fit = fits.find(({ by }) => by === 0) ?? fits[0];
  if (!fit) return undefined;
  return (indent) => {
    const width = widthOf(indent, fit.tab) + fit.by;
    if (width < 0) return undefined;
    return inTabs ? "\t".repeat(Math.floor(width / fit.tab)) + " ".repeat(width % fit.tab) : " ".repeat(width);
  };
}
