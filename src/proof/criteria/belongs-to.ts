import type { Criterion } from "../../formats/verdict.js";

/** Words, humps and numbers. A lone letter stays with its number, because `FR-9a` is not `FR-9`. */
const token = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\d+(?:[a-z](?![a-z]))?/gu;

/** Whether a test's full name holds the criterion's ids as whole tokens, in any spelling. */
export function belongsTo(testName: string, { testIds }: Pick<Criterion, "testIds">): boolean {
  const tokens = tokensOf(testName);
  return testIds.some((ids) => ids.length > 0 && ids.every((id) => holds(tokens, tokensOf(id).join(""))));
}

/** A number is closed with a dot, so that joined tokens still tell `1-3` from `13`. */
function tokensOf(text: string): string[] {
  const tokens = text.normalize("NFKC").match(token) ?? [];
  return tokens.map((one) => (/^\d/.test(one) ? `${one.replace(/^0+(?=\d)/, "")}.` : one.toLowerCase()));
}

function holds(tokens: readonly string[], id: string): boolean {
  return tokens.some((_, start) => {
    let joined = "";
    for (let at = start; at < tokens.length && id.startsWith(joined); at++) {
      joined += tokens[at];
      if (joined === id) return true;
    }
    return false;
  });
}
