import { wordingOf } from "../../formats/spec/list-promises.js";
import type { Criterion } from "../../formats/verdict.js";

/** The criteria to judge by: the base's, at their full strength, and any that the change adds. */
export function holdToBase(
  onBase: readonly Criterion[],
  now: readonly Criterion[],
): { criteria: Criterion[]; weakened: string[] } {
  const current = new Map(now.map((criterion) => [criterion.id, criterion]));
  const known = new Set(onBase.map(({ id }) => id));
  const kept = onBase.map((was) => {
    const { testIds = [], mustHave = false } = current.get(was.id) ?? {};
    return { ...was, mustHave: was.mustHave || mustHave, testIds: [...was.testIds, ...testIds] };
  });
  return {
    criteria: [...kept, ...now.filter(({ id }) => !known.has(id))],
    weakened: onBase.flatMap((was) => {
      const how = weakening(was, current.get(was.id));
      return how ? `${was.id} ${how}; it is judged as the base has it` : [];
    }),
  };
}

/** Wording drops signs, and "> 5" is not "< 5". */
export const meaningOf = (text: string): string =>
  wordingOf(text) + (text.match(/[<>=≤≥≠%+\p{Sc}]|!(?==)|(?<![\w)])[-−](?=\d)/gu) ?? []).join("");

function weakening(was: Criterion, now: Criterion | undefined): string | undefined {
  if (!now) return "was removed from the spec";
  if (was.mustHave && !now.mustHave) return "is no longer a must-have";
  if (now.method !== was.method && now.method !== "test") return `is now left to the ${now.method} check`;
  if (now.preservesBehaviour && !was.preservesBehaviour) return "is now marked preservesBehaviour";
  return meaningOf(was.text) === meaningOf(now.text) ? undefined : `was reworded to "${now.text}"`;
}
