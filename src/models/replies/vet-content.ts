import { languageOf } from "../../languages/index.js";
import type { SyntaxChecker } from "../../languages/syntax.js";
import { baseName } from "./file-label.js";
import { findElision } from "./find-elision.js";
import { findProtocol } from "./find-protocol.js";
import type { Content, Problem, Target } from "./reading.js";

export const withLineFeeds = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/** The last look at a file's new text, whether a reply or a tool call brought it. The result is ready to store. */
export async function vetContent(content: string, stored: Target, check: SyntaxChecker): Promise<Content> {
  const { file } = stored;
  const target = { file, current: withLineFeeds(stored.current ?? "") };
  // Whatever the step's validation, since the proof parses such files too.
  const syntax = languageOf(file)?.imports ? await check(file, content) : undefined;
  if (syntax?.kind === "invalid" && syntax.tooDeep)
    return { problem: `Your code is nested too deeply, so send the complete contents of ${file} again.` };
  const findFault = (parses: boolean) => findProtocol(content, target, parses) ?? findElision(content, target, parses);
  const fault = findFault(false) && findFault((syntax ?? (await check(file, content))).kind === "valid");
  return fault ?? findSpacedRecipe(content, target) ?? { content: matchStoredForm(content, stored.current) };
}

/** Make has no parser here, and stops at a recipe that spaces indent. */
function findSpacedRecipe(content: string, { file, current = "" }: Target): Problem | undefined {
  if (!/^(?:GNU)?makefile(?:\.\w+)?$|\.mk$/i.test(baseName(file)) || content.includes(".RECIPEPREFIX"))
    return undefined;
  const had = new Set(current.split("\n"));
  let inRule = false;
  let continued = false;
  for (const [index, line] of content.split("\n").entries()) {
    const isNeutral = continued || /^\s*(?:#|$|ifn?(?:eq|def)\b|else\b|endif\b)|^\t/.test(line);
    continued = line.endsWith("\\");
    if (isNeutral) continue;
    if (inRule && line.startsWith(" ") && !had.has(line) && !/^ +[\w.]+ *[:+?]?= /.test(line))
      return { problem: `Line ${index + 1} of ${file} is a recipe, so start it with a tab and not with spaces.` };
    if (!line.startsWith(" ")) inRule = /^[^=:]+::?(?![:=])/.test(line);
  }
  return undefined;
}

/** Gives LF text the file's BOM and line endings, and a last newline. In a mixed file, each old line keeps its own. */
function matchStoredForm(content: string, current = ""): string {
  const bom = current.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = content.replace(/^\uFEFF/, "");
  const lines = (text.endsWith("\n") ? text.slice(0, -1) : text).split("\n");
  const stored = current.slice(bom.length).split("\n").slice(0, -1);
  const crlf = stored.filter((line) => line.endsWith("\r")).length;
  const usual = crlf * 2 > stored.length ? "\r\n" : "\n";
  if (crlf === 0 || crlf === stored.length) return bom + lines.join(usual) + usual;

  const endings = new Map<string, string[]>();
  for (const line of stored.reverse()) {
    const [key, ending] = line.endsWith("\r") ? [line.slice(0, -1), "\r\n"] : [line, "\n"];
    const known = endings.get(key) ?? [];
    known.push(ending);
    endings.set(key, known);
  }
  return bom + lines.map((line) => line + (endings.get(line)?.pop() ?? usual)).join("");
}
