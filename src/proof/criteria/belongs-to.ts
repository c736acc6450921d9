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

const spell = (id: string): string => tokensOf(id).join("");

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

/** The criteria that a written id means: by their own id or a contract's, by a label that only one has, or by the requirement that they cite. */
export function criteriaCalled(written: string, criteria: readonly Criterion[]): Criterion[] {
  const wanted = spell(written);
  if (wanted === "") return [];
  const called = criteria.filter(({ id, source = id, testIds }) =>
    [[id], [source], ...testIds].some((ids) => spell(ids.join("/")) === wanted),
  );
  // Two phrases may differ only in their signs, as "over > 5" and "over < 5" do.
  const exact = called.filter(({ source }) => source === written.trim());
  if (called.length > 0) return exact.length > 0 ? exact : called;
  // OpenSpec's ids are phrases: a requirement stands for all its scenarios, and a scenario's name may stand alone.
  const byPart = (part: number) =>
    criteria.filter(({ source }) => source?.includes(" / ") && spell(source.split(" / ").at(part) ?? "") === wanted);
  if (byPart(0).length > 0) return byPart(0);
  if (byPart(-1).length === 1) return byPart(-1);
  const labelled = criteria.filter(({ testIds }) => testIds.some((ids) => spell(ids.at(-1) ?? "") === wanted));
  if (labelled.length === 1) return labelled;
  return /^(N?FR|SC)-?\d+[a-z]?$/i.test(written) ? criteria.filter(({ text }) => holds(tokensOf(text), wanted)) : [];
}
