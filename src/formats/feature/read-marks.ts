import type { Feature } from "../spec/spec-schema.js";

export type Priority = Feature["priority"];

const clarification = /`?\[NEEDS[ _-]CLARIFICATION\b ?[:：—–-]? ?((?:[^[\]]|\[[^[\]]{0,200}\]){0,2000})\]`?/gi;
const requirementId = /\bFR-?(?:[A-Z]{1,8}-?)?\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?\b/g;
const range = /\bFR-?(\d{1,4}) ?(?:\.{2,3}|…|–|to|through) ?FR-?(\d{1,4})\b/g;
const aside = / ?[([]([^()[\]]{1,200})[)\]]/g;
const everydayWord = /^(?:required|optional|mandatory|essential|normal|important|low|medium|high|critical)$/i;

const levels: [Priority, RegExp][] = [
  ["must-have", /^(?:p[01]|m|must(?:[- ]have)?|high(?:est)?|critical|blocker|required|essential|mandatory)$/],
  ["should-have", /^(?:p2|s|should(?:[- ]have)?|medium|med|normal|important)$/],
  ["nice-to-have", /^(?:p[3-9]|c|could(?:[- ]have)?|nice[- ]to[- ]have|low(?:est)?|may|optional|stretch)$/],
];

/** What each [NEEDS CLARIFICATION: …] asks. A marker with no words gives "". */
export function clarificationsIn(text: string): string[] {
  return [...text.matchAll(clarification)].map(([, question = ""]) => (/\p{L}/u.test(question) ? question.trim() : ""));
}

/** The text with no clarification marker, priority or dependency. */
export function withoutMarks(text: string): string {
  return text
    .replace(clarification, "")
    .replace(aside, (whole, inside: string, index: number, all: string) =>
      isMark(whole, inside, all.slice(0, index)) ? "" : whole,
    )
    .replace(/ {2,}/g, " ")
    .replace(/ ([.,;:])(?= |$)/g, "$1")
    .trim();
}

/** One spelling for FR-001, FR-1 and FR1. */
export function idKey(id: string): string {
  return id.replace(/-/g, "").replace(/(?<!\d)0+(?=\d)/g, "");
}

/** The keys of the requirements that a text names, with ranges filled in. */
export function requirementsIn(text: string): string[] {
  const between = [...text.matchAll(range)].flatMap(([, from, to]) =>
    Array.from({ length: Math.min(100, Number(to) - Number(from)) }, (_, step) => `FR${Number(from) + step}`),
  );
  return [...new Set([...(text.match(requirementId) ?? []).map(idKey), ...between])];
}

export function priorityNamed(word: string): Priority | undefined {
  const name = word
    .toLowerCase()
    .replace(/^\P{L}*(?:priority:? ?)?/u, "")
    .replace(/ priority$| ?[(—–].*/, "");
  return levels.find(([, pattern]) => pattern.test(name.trim()))?.[0];
}

/** A priority in brackets, such as "(P1)" or "(should-have)", or after "Priority:". */
export function priorityIn(text: string): Priority | undefined {
  const words = [...text.matchAll(aside)].flatMap(({ 0: whole, 1: inside = "", index }) =>
    isMark(whole, inside, text.slice(0, index)) ? partsOf(inside) : [],
  );
  const stated = /(?<!this )\bpriority: ?([\w-]+)/i.exec(text)?.[1] ?? "";
  return [...words, stated].map(priorityNamed).find(Boolean);
}

export function dependenciesIn(text: string): string[] {
  const lists = text.matchAll(
    /\b(?:depends on|dependencies|blocked by|builds on):? ((?:FR-?[\w.-]+|[, &–]|and|to|through)+)/gi,
  );
  return [...lists].flatMap(([, list = ""]) => requirementsIn(list));
}

const partsOf = (inside: string): string[] => inside.split(/[,;] ?/);

/** `fee(low)` is a call and "(c)" a list's letter; neither is a mark. */
function isMark(whole: string, inside: string, before: string): boolean {
  // In "a surname (required)" the word is part of the rule. It ranks a requirement only beside its id, or after its full stop.
  if (everydayWord.test(inside) && !/(?:^|\d\w?\**:?\**|[.!])$/.test(before.slice(-8))) return false;
  if (!whole.startsWith(" ") && !/^(?:P\d|priority)|-have/i.test(inside)) return false;
  if (/^depends on:? FR/i.test(inside)) return true;
  const isPart = (part: string): boolean =>
    (part.length > 1 && priorityNamed(part) !== undefined) || /^(?:depends on:? |and )?FR-?\d+\w?$/i.test(part);
  const parts = partsOf(inside);
  return parts.every(isPart) && parts.some((part) => priorityNamed(part) !== undefined);
}
