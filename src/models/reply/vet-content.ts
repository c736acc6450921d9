import { languageOf } from "../syntax/language-of.js";
import type { SyntaxChecker } from "../syntax/syntax.js";
import { baseName } from "./file-label.js";
import { findElision } from "./find-elision.js";
import { findProtocol } from "./find-protocol.js";
import { matchStoredForm } from "./match-stored-form.js";
import type { Content, Problem, Target } from "./reading.js";

export const withLineFeeds = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/** The last look at a file's new text, whether a reply or a tool call brought it. The result is ready to store. */
export async function vetContent(content: string, stored: Target, check: SyntaxChecker): Promise<Content> {
  const { file } = stored;
  const target = { file, current: withLineFeeds(stored.current ?? "") };
  // Whatever the step's validation, since the proof parses scripts too.
  const syntax = languageOf(file) === "script" ? await check(file, content) : undefined;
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
