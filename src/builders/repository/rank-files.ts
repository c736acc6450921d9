import { posix } from "node:path";
import { findImports, resolveImport } from "../../languages/index.js";
import { calledIn, type MappedFile } from "../../languages/symbols.js";
import { declares } from "../plan/engine/choose-excerpts.js";
import { identifiers, termsOf } from "./terms-of.js";

export type UnrankedFile = Omit<MappedFile, "relevant">;

const foreign =
  /(?:^|\/)(?:_?vendor(?:ed)?|third[_-]?party|dist|generated|examples?|coverage)\/|^(?:build|out)\/|\.d\.ts$|_pb2\.py$|\.(?:pb|gen|generated)\.\w+$/;
const generated = /@generated|\bdo not edit\b|\bauto-?generated\b/i;

/** The best matches, which lend a part of their score to the files that they import. */
const lenders = 5;
const lentShare = 0.1;

/** Nearest to `request` first: what it names, then by text score. Hand-written source comes before the rest. */
export function rankFiles(files: readonly UnrankedFile[], request: string): MappedFile[] {
  const wanted = new Set(termsOf(request));
  const scores = scoreFiles(files, wanted);
  const isNamed = namedBy(request, files);
  const entries = files.map((file, index) => {
    const { score = 0, matched = 0, matchedInNames = 0 } = scores[index] ?? {};
    const weight = weightOf(file);
    // A score is relative, so some file always leads. Sharing much of the request's wording is what makes it relevant.
    const share = matched / Math.min(wanted.size, 20);
    const close = matched >= 2 && share >= (matchedInNames > 0 ? 0.4 : 0.6) && weight === 1;
    return { file, weight, close, named: isNamed(file), score: score * weight };
  });
  const byRank = (a: (typeof entries)[number], b: (typeof entries)[number]): number =>
    +b.named - +a.named || b.score - a.score || b.weight - a.weight;

  const byPath = new Map(entries.map((entry) => [entry.file.path, entry]));
  const loans = new Map<string | undefined, number>();
  for (const { file, score } of entries.sort(byRank).slice(0, lenders)) {
    for (const { module } of findImports(file.path, file.text)) {
      const imported = resolveImport(file.path, module, byPath);
      loans.set(imported, Math.max(loans.get(imported) ?? 0, score * lentShare));
    }
  }
  for (const entry of entries) entry.score += (loans.get(entry.file.path) ?? 0) * entry.weight;

  const best = entries.reduce((most, { score }) => Math.max(most, score), 0);
  return entries.sort(byRank).map(({ file, named, close, score }) => ({
    ...file,
    relevant: !file.isTest && file.text !== "" && (named || (close && score >= best * 0.6)),
  }));
}

function weightOf({ path, text, isTest }: UnrankedFile): number {
  if (foreign.test(path) || generated.test(text.slice(0, 300))) return 0.2;
  return isTest || text === "" ? 0.4 : 1;
}

/** By its path, or by a file name or declared name that few files share and that is written as code. */
function namedBy(request: string, files: readonly UnrankedFile[]): (file: UnrankedFile) => boolean {
  const paths = new Set(request.split(/[^\p{L}\p{N}_./@-]+/u).map((word) => word.replace(/^\.\/|\.$/g, "")));
  const spelled = new Set([
    ...calledIn(request),
    ...(request.match(identifiers) ?? []).filter((word) => /._|\p{Ll}\p{Lu}/u.test(word)),
    ...(request.match(/(?<=`)[\w$]+(?=`)/g) ?? []),
    ...[...paths].filter((word) => word.includes(".")),
  ]);
  const owners = new Map<string, Set<UnrankedFile>>();
  for (const file of files) {
    const names = [posix.basename(file.path), ...file.symbols.map(({ name }) => name)].filter((name) =>
      spelled.has(name),
    );
    if (weightOf(file) < 1) continue;
    if (/\b(?:class|impl|func) /.test(file.text))
      names.push(...[...spelled].filter((name) => declares(file.text, name)));
    for (const name of names) owners.set(name, (owners.get(name) ?? new Set()).add(file));
  }
  const named = new Set([...owners.values()].flatMap((holders) => (holders.size <= 2 ? [...holders] : [])));
  return (file) => named.has(file) || (/[./]/.test(file.path) && paths.has(file.path));
}

interface TextScore {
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
function scoreFiles(files: readonly Scored[], wanted: ReadonlySet<string>): TextScore[] {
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
