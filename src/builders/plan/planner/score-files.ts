import type { MappedFile } from "./map-repository.js";
import { identifiers, termsOf } from "./terms-of.js";

export interface TextScore {
  score: number;
  /** How many of the request's terms the file has anywhere, and how many in its path or declared names. */
  matched: number;
  matchedInNames: number;
}

type Scored = Pick<MappedFile, "path" | "symbols" | "text">;

const fields = [
  { weight: 2, read: ({ path }: Scored) => path.replace(/\.\w+$/, "") },
  { weight: 1, read: ({ symbols }: Scored) => symbols.map(({ name }) => name).join(" ") },
  { weight: 1.5, read: ({ text }: Scored) => text },
];

/** BM25's usual constants: how soon repeats stop counting, and how much length counts against a file. */
const k1 = 1.2;
const b = 0.75;

/** The sum of BM25 over paths, declared names and contents. One pass, which counts only the wanted terms. */
export function scoreFiles(files: readonly Scored[], wanted: ReadonlySet<string>): TextScore[] {
  const known = new Map<string, string[]>();
  function count(text: string): { length: number; counts: Map<string, number> } {
    const words = text.match(identifiers) ?? [];
    const counts = new Map<string, number>();
    for (const word of words) {
      const terms = known.get(word) ?? termsOf(word).filter((term) => wanted.has(term));
      known.set(word, terms);
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return { length: words.length, counts };
  }

  const counted = files.map((file) => fields.map(({ weight, read }) => ({ weight, ...count(read(file)) })));
  const found = counted.map((parts) => new Set(parts.flatMap(({ counts }) => [...counts.keys()])));
  const holders = new Map<string, number>();
  for (const terms of found) for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);
  const total = files.filter(({ text }, index) => text !== "" || found[index]?.size).length;
  const rarity = (term: string): number => Math.log((total + 1) / ((holders.get(term) ?? 0) + 0.5));
  const averages = fields.map((_, field) => {
    const lengths = counted.flatMap((parts) => parts[field]?.length || []);
    return lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
  });

  return counted.map((parts, index) => {
    let score = 0;
    for (const [field, { weight, length, counts }] of parts.entries()) {
      const damping = k1 * (1 - b + (b * length) / (averages[field] ?? 1));
      for (const [term, times] of counts) score += (weight * rarity(term) * times) / (times + damping);
    }
    const inNames = new Set(parts.slice(0, 2).flatMap(({ counts }) => [...counts.keys()]));
    return { score, matched: found[index]?.size ?? 0, matchedInNames: inNames.size };
  });
}
