import path from "node:path";
import { fileTypeOf } from "../../languages/file-types.js";
import { languageOf } from "../../languages/index.js";

interface Label {
  name: string;
  /** The comment mark or heading mark before the name, if any. */
  mark: string;
  /** Whether it is announced with a word such as "File:". */
  announced: boolean;
}

const labelLine =
  /^(\/\/|#+|\/\*|<!--|--)? ?[*`]*((?:file(?: ?name| ?path)?|path): ?)?[*` ]*([\w@.\\/[\]-]+?)[*`:]* ?(?:\*\/|-->)?$/i;

export const baseName = (file: string): string => path.posix.basename(file.replaceAll("\\", "/"));

/** Reads a line that holds a file's name and nothing else. */
export function labelOn(line: string, file: string): Label | undefined {
  const [, mark = "", word, name] = (line.length < 200 && labelLine.exec(line.trim())) || [];
  if (name === undefined || (baseName(name) !== baseName(file) && !fileTypeOf(name))) return undefined;
  return { name, mark, announced: word !== undefined };
}

/** Models invent folders, so only the last part of a path has to match. */
export function namesFile(line: string, file: string): boolean {
  const label = labelOn(line, file);
  return label !== undefined && baseName(label.name) === baseName(file);
}

const commentMarks: Record<string, RegExp> = {
  json: /^$/,
  style: /^\/\*/,
  yaml: /^#/,
  toml: /^#/,
  shell: /^#/,
  markup: /^</,
  markdown: /^[#<]/,
};

/** Drops a first line that only names the file. A plain comment in the file's own language is content. */
export function dropLabel(body: string, file: string, current = ""): string {
  const [first = ""] = body.split("\n", 1);
  const label = labelOn(first, file);
  if (!label || !namesFile(first, file) || current.startsWith(`${first}\n`) || file.endsWith("ignore")) return body;
  const rest = body.slice(first.length + 1).replace(/^\n+/, "");
  const own = languageOf(file)?.lineComment.charAt(0);
  const isComment =
    label.mark !== "" &&
    (own ? label.mark.startsWith(own) : (commentMarks[fileTypeOf(file) ?? ""]?.test(label.mark) ?? true));
  return isComment && !label.announced && !/^(?:#!|<\?)/.test(rest) ? body : rest;
}
