import { plainLine } from "../../formats/plain-text.js";
import { type FileType, fileTypeOf } from "../../languages/file-types.js";
import { languageOf } from "../../languages/index.js";
import type { Problem, Target } from "./reading.js";

const declaration =
  /^(?:(?:export|default|declare|abstract|async|pub(?:\(\w+\))?|unsafe) )*(?:function\*?|class|const|let|var|interface|type|enum|def|fn|struct|trait|static|func(?: \([^)]*\))?) ([\w$]+)|^(?:module\.)?exports\.([\w$]+) =|^(\w+)(?: = |\(\) \{)|^(?:test|it|describe)\(["'`]([^"'`]+)/;
const outlines: Partial<Record<FileType, RegExp>> = {
  json: /^(?: {1,4}|\t)"([^"]+)":/,
  yaml: /^(?: {2})?([\w.-]+):/,
  toml: /^\[+([^\]]+)\]|^([\w.-]+) ?=/,
  markdown: /^#+ (.+)/,
  style: /^([^\s{}][^{]*?) ?\{/,
};

const asksToMerge =
  /(?:^|[.!:,] |\b(?:just|simply|then|can|should|to|please) )(?:add|append|insert|replace|paste|put|swap|change|update) (?:this|these|that|the|an? |it|your|`|\w+\(|\w+ (?:with|to)\b)|\b(?:updated|modified|changed|new|fixed|corrected|relevant) (?:\S+ )?(?:function|method|part|section|lines?|snippet)\W{0,3}$|\b(?:rest of (?:the|your) \w+|everything else|other \w+) (?:stays?|remains?|is unchanged|are unchanged)/im;
const saysWhole =
  /\b(?:whole|entire|complete|full) (?:\S+ )?(?:file|contents?|module)\b|\breplace (?:the |your |its )?(?:file|contents?)\b/i;
const removes =
  /\b(?:remov|delet|dropp?|renam|mov|inlin|merg|extract|splitt?|stripp?|prun|trimm?|replac)(?:e|es|s|ed|ing)?\b/i;
const denies = /\b(?:not|never|no|nothing|without|don['’]t|didn['’]t)\b/i;
const namesMany =
  /\b(?:all|every(?:thing)?|code|(?:function|method|helper|export|test|case|key|field|setting|section|line|paragraph|row|rule|style|declaration|constant|comment|duplicate|script)s|classes|entries|dependencies|section|class|block|table)\b/i;
const namesCode = /\b(?:function|method|helper|class|export|constant|import|code)(?:e?s)?\b|`|\b(?:renam|delet|inlin)/i;
const startsOver =
  /\bfrom scratch\b|\b(?:keep|leave) only\b|\bonly keep\b|\breplace (?:the |its )?(?:whole |entire )?(?:file|contents?)\b|\b(?:shorten|condense|summari[sz]e)\b/i;
const member =
  /^\s+(?:(?:async )?def (\w+)|(?:pub(?:\(\w+\))? )?(?:async )?fn (\w+)|(?:test|it)\(["'`]([^"'`]+)|(?:[\w<>[\],]+ )*(?!(?:if|for|while|switch|catch|function)\b)([\w$]+)\([^()]*\)[^(){};=]*\{$)/;

const severalNames = 3;
/** So many lines are many in any file. Fewer are many when they are a third of it. */
const manyLines = { always: 40, atLeast: 12 };

/** The names that a file declares: functions, methods, tests, keys or headings. */
function outlineOf(text: string, language: FileType | undefined): Set<string> {
  const pattern = language ? (outlines[language] ?? declaration) : declaration;
  return new Set(text.split("\n").flatMap((line) => nameOn(line.slice(0, 300), pattern) ?? []));
}

function nameOn(line: string, pattern: RegExp): string | undefined {
  return (pattern.exec(line) ?? (pattern === declaration ? member.exec(line) : undefined))?.slice(1).find(Boolean);
}

const linesOf = (text: string): Set<string> => new Set(text.split("\n").flatMap((line) => line.trim() || []));

/** What the file has and the content lacks. A name that is now imported has moved, and is not lost. */
function compare(content: string, { file, current = "" }: Target): { lost: string[]; kept: number; added: number } {
  const language = fileTypeOf(file);
  const declared = outlineOf(current, language);
  const [before, after] =
    declared.size > 0 ? [declared, outlineOf(content, language)] : [linesOf(current), linesOf(content)];
  const imports = content.split("\n").filter((line) => /^(?:import|from|use|export \{|const \{)|^\s+\w+,$/.test(line));
  const imported = new Set(imports.flatMap((line) => line.split(/[^\w$]+/)));
  const lost = [...before].filter((name) => !after.has(name) && !imported.has(name));
  const kept = before.size - lost.length;
  return { lost, kept, added: after.size - kept };
}

/** Whether a task may be to take a definition out of its file, which a reply of definitions cannot do. */
export function asksToRemove(task: string): boolean {
  return task
    .split(/(?<=[.;!?])\s|\n/)
    .some((text) => startsOver.test(text) || (removes.test(text) && namesCode.test(text)));
}

export function keepsEverything(content: string, target: Target): boolean {
  return compare(content, target).lost.length === 0;
}

/** Tells a piece of the file, or a rewrite that lost some of it, from one that the step or the reply says removes things. */
export function findFragment(content: string, chatter: string, target: Target): Problem | undefined {
  const lacks = findLoss(content, chatter, target);
  if (lacks === undefined) return undefined;
  return {
    problem: `Your code would replace all of ${target.file} but lacks ${lacks}, so send the complete file with the unchanged parts too, or say which of them you removed on purpose.`,
  };
}

/** What a rewrite drops without a word, as a phrase. */
export function findLoss(content: string, chatter: string, target: Target): string | undefined {
  const { file, current = "", asked = "" } = target;
  const sentences = `${asked}\n${chatter}`.split(/(?<=[.;!?])\s|\n(?!\s*[-*] )/).filter((text) => !denies.test(text));
  const removals = sentences.filter((text) => removes.test(text));
  const toMerge = asksToMerge.test(chatter) && !saysWhole.test(chatter);
  const isSweeping = (text: string) =>
    startsOver.test(text) || (removes.test(text) && !/replac/i.test(text) && namesMany.test(text));
  if (!toMerge && sentences.some(isSweeping)) return undefined;

  const { lost: gone, kept, added } = compare(content, target);
  const said = removals.join("\n");
  const words = new Set(said.split(/[^\w$]+/));
  const lost = gone.filter((name) => !(/^[\w$]+$/.test(name) ? words.has(name) : said.includes(name)));
  const isCode = languageOf(file) !== undefined;
  const fromInside = isCode && kept === 0 && /^[ \t]/.test(content) && !/^[ \t]/.test(current) && !/^\S/m.test(content);
  // As many new names as lost ones is what renaming looks like.
  const several = lost.length >= severalNames && lost.length > added && outlineOf(current, fileTypeOf(file)).size > 0;
  if (lost.length > 0 && (several || fromInside || (toMerge && lost.length >= kept))) {
    const names = lost.slice(0, 4).map((name) => plainLine(name, 40));
    return `${names.join(", ")}${lost.length > 4 ? " and more" : ""}`;
  }
  if (gone.length > lost.length) return undefined;
  const lines = countLostLines(current, content);
  return lines > 0 ? `${lines} of its lines` : undefined;
}

/** Zero unless they are many. Lines that were only joined, as by a formatter, still have their characters. */
function countLostLines(current: string, content: string): number {
  const count = (text: string): number => text.split("\n").filter((line) => line.trim() !== "").length;
  const size = (text: string): number => text.replace(/\s+/g, "").length;
  const before = count(current);
  const lost = before - count(content);
  const isMany = lost >= manyLines.always || (lost >= manyLines.atLeast && lost * 3 >= before);
  return isMany && 1 - size(content) / size(current) >= lost / before / 2 ? lost : 0;
}
