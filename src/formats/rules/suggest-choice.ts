import { isRecord } from "../json/is-record.js";
import { plainLine } from "../plain-text.js";
import type { Path } from "../reading.js";

const mostListed = 12;

/** A fix that lists the valid choices, led by the one that `given` seems to mean. */
export function suggestChoice(given: unknown, choices: readonly unknown[]): string {
  const listed = choices.slice(0, mostListed).map(String);
  const all = `use ${choices.length > 1 ? "one of " : ""}${listed.join(", ")}${choices.length > mostListed ? ", …" : ""}`;
  const meant = typeof given === "string" && choices.length > 1 ? nearMiss(given, listed) : undefined;
  return meant === undefined ? all : `did you mean ${shown(meant)}? Otherwise ${all}`;
}

/** The choice that differs only by case, separators or a slip of the fingers. */
export function nearMiss(given: string, choices: readonly string[]): string | undefined {
  const word = fold(given);
  for (let slips = 0; slips <= Math.min(2, Math.floor(word.length / 4)); slips++) {
    const meant = choices.find((choice) => isNear(word, fold(choice), slips));
    if (meant !== undefined) return meant;
  }
  return undefined;
}

const fold = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");

/** A slip adds, drops or changes a letter, or swaps two. */
function isNear(a: string, b: string, slips: number): boolean {
  if (a === b) return true;
  if (slips === 0 || Math.abs(a.length - b.length) > slips) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const skipping = (inA: number, inB: number): boolean => isNear(a.slice(at + inA), b.slice(at + inB), slips - 1);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (swapped && skipping(2, 2));
}

/** Someone's value, short enough for a message. */
export function shown(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : "a list";
  if (isRecord(value)) return "an object";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 59)}…` : value);
}

/** `steps[2].validation.type` */
export function shownPath(path: Path): string {
  const parts = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${plainLine(key, 60)}`));
  return parts.join("").replace(/^\./, "") || "the document";
}
