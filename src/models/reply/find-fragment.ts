import { plainLine } from "../../formats/plain-text.js";
import { type Language, languageOf } from "../syntax/language-of.js";
import type { Problem, Target } from "./reading.js";

const declaration =
  /^(?:(?:export|default|declare|abstract|async|pub(?:\(\w+\))?|unsafe) )*(?:function\*?|class|const|let|var|interface|type|enum|def|fn|struct|trait|static|func(?: \([^)]*\))?) ([\w$]+)|^(?:module\.)?exports\.([\w$]+) =|^(\w+)(?: = |\(\) \{)|^(?:test|it|describe)\(["'`]([^"'`]+)/;
const outlines: Partial<Record<Language, RegExp>> = {
  json: /^(?: {1,4}|\t)"([^"]+)":/,
  yaml: /^([\w.-]+):/,
  toml: /^\[+([^\]]+)\]|^([\w.-]+) ?=/,
  markdown: /^#+ (.+)/,
  style: /^([^\s{}][^{]*?) ?\{/,
};

const asksToMerge =
  /(?:^|[.!:,] |\b(?:just|simply|then|can|should|to|please) )(?:add|append|insert|replace|paste|put|swap|change|update) (?:this|these|that|the|an? |it|your|`|\w+\(|\w+ (?:with|to)\b)|\b(?:updated|modified|changed|new|fixed|corrected|relevant) (?:\S+ )?(?:function|method|part|section|lines?|snippet)\W{0,3}$|\b(?:rest of (?:the|your) \w+|everything else|other \w+) (?:stays?|remains?|is unchanged|are unchanged)/im;
const saysWhole =
  /\b(?:whole|entire|complete|full) (?:\S+ )?(?:file|contents?|module)\b|\breplace (?:the |your |its )?(?:file|contents?)\b/i;
const saysRemoved = /\b(?:remov|delet|dropp|renam|mov|inlin|merg)(?:e|ed|ing)\b/i;

/** The names that a file declares at its top level, or failing those its lines. */
function outlineOf(text: string, language: Language | undefined): Set<string> {
  const pattern = language ? (outlines[language] ?? declaration) : declaration;
  return new Set(text.split("\n").flatMap((line) => pattern.exec(line.slice(0, 300))?.slice(1).find(Boolean) ?? []));
}

const linesOf = (text: string): Set<string> => new Set(text.split("\n").flatMap((line) => line.trim() || []));

/** What the file has and the content lacks. A name that is now imported has moved, and is not lost. */
function compare(content: string, { file, current = "" }: Target): { lost: string[]; kept: number; added: number } {
  const language = languageOf(file);
  const declared = outlineOf(current, language);
  const [before, after] =
    declared.size > 0 ? [declared, outlineOf(content, language)] : [linesOf(current), linesOf(content)];
  const imports = content.split("\n").filter((line) => /^(?:import|from|use|export \{|const \{)|^\s+\w+,$/.test(line));
  const imported = new Set(imports.flatMap((line) => line.split(/[^\w$]+/)));
  const lost = [...before].filter((name) => !after.has(name) && !imported.has(name));
  const kept = before.size - lost.length;
  return { lost, kept, added: after.size - kept };
}

export function keepsEverything(content: string, target: Target): boolean {
  return compare(content, target).lost.length === 0;
}

/** Tells a piece of the file, meant to be merged by hand, from a rewrite that removes things on purpose. */
export function findFragment(content: string, chatter: string, target: Target): Problem | undefined {
  const { file, current = "" } = target;
  const { lost, kept, added } = compare(content, target);
  if (lost.length === 0) return undefined;
  const words = new Set(chatter.split(/[^\w$]+/));
  if (saysRemoved.test(chatter) && (lost.some((name) => words.has(name)) || !asksToMerge.test(chatter)))
    return undefined;
  const toMerge = lost.length >= kept && asksToMerge.test(chatter) && !saysWhole.test(chatter);
  const language = languageOf(file);
  const isCode = language !== undefined && ["script", "python", "go", "rust"].includes(language);
  const mostlyGone = isCode && kept > 0 && added <= 0 && lost.length >= 3 && lost.length > 2 * kept;
  const fromInside = isCode && kept === 0 && /^[ \t]/.test(content) && !/^[ \t]/.test(current) && !/^\S/m.test(content);
  if (!toMerge && !mostlyGone && !fromInside) return undefined;
  const names = lost.slice(0, 4).map((name) => plainLine(name, 40));
  return {
    problem: `Your code would replace all of ${file} but lacks ${names.join(", ")}${lost.length > 4 ? " and more" : ""}, so send the complete file with the unchanged parts too, or say which of them you removed on purpose.`,
  };
}
