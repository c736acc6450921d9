import { type Diagnostic, warning } from "../diagnostic.js";
import { plainLine } from "../plain-text.js";
import { marksOf, unmarked } from "../spec/criterion-marks.js";
import type { FeatureDraft } from "../spec/draft-spec.js";

/** A test that is linked to a shared id would prove both its criteria. So the first keeps it, and each later one takes a free id. */
export function withDistinctIds(
  drafts: readonly FeatureDraft[],
  file: string | undefined,
): { features: FeatureDraft[]; diagnostics: Diagnostic[] } {
  const keyOf = (id: string): string => id.toLowerCase().replace(/\b0+(?=\d)/g, "");
  const taken = new Set(drafts.flatMap(({ criteria }) => criteria.map((text) => keyOf(marksOf(text).source ?? ""))));
  const seen = new Set<string>();
  const diagnostics: Diagnostic[] = [];
  const distinguish = (text: string): string => {
    const { source } = marksOf(text);
    if (source === undefined) return text;
    if (!seen.has(keyOf(source))) {
      seen.add(keyOf(source));
      return text;
    }
    const stem = /^(\w+(?:\.\w+)*\.)\d+[a-z]?$/.exec(source)?.[1];
    const numbered = (number: number): string => (stem ? `${stem}${number}` : `${source} [${number}]`);
    let number = 2;
    while (taken.has(keyOf(numbered(number)))) number++;
    const id = numbered(number);
    taken.add(keyOf(id));
    const message = `two criteria have the id ${source}, so "${plainLine(unmarked(text), 60)}" is known as ${id}`;
    diagnostics.push(warning("repeated_id", message, { file, fix: `give each its own ${stem ? "number" : "name"}` }));
    return text.replace(`(source: ${source})`, () => `(source: ${id})`);
  };
  return { features: drafts.map((draft) => ({ ...draft, criteria: draft.criteria.map(distinguish) })), diagnostics };
}
