import { estimateTokens } from "../../../models/model.js";

/** Lines `from` to `to` of a file, counted from 1. */
export interface Excerpt {
  from: number;
  to: number;
  text: string;
}

type Span = [first: number, last: number];

/** A block longer than this on either side of a line is shown only in part. */
const reach = 40;
const edgeLines = 12;
const candidatesTried = 40;
const declaration =
  /^\s*(?:(?:export|default|async|pub|static)\s+)*(?:function\*?|def|class|func|fn|const|let|var|type|interface|struct|enum|#+)\s+([\w$]+)/;

const method =
  /^\s+(?:(?:public|private|protected|static|async|override|get|set)\s+)*#?([\w$]+)\((?:[^()]*\)[^()=]*\{)?$|^func \([^)]*\) (\w+)/;
const statements = new Set(["if", "for", "while", "switch", "catch", "return", "function"]);

/**
 * The parts of `text` that `cue` names, within `tokens`: the whole of each function that it calls or quotes, the lines
 * with its rare words or line numbers, and the file's head and tail.
 */
export function chooseExcerpts(
  text: string,
  cue: string,
  tokens: number,
  functions = functionsNamedIn(cue),
): Excerpt[] {
  const lines = linesOf(text);
  const last = lines.length - 1;
  const shown = new Set<number>();
  let room = tokens;
  function show([first, end]: Span): boolean {
    const added = lines
      .slice(first, end + 1)
      .flatMap((line, offset) => (shown.has(first + offset) ? [] : { line, at: first + offset }));
    const cost = added.length === 0 ? 0 : 12 + estimateTokens(added.map(({ line }) => line).join("\n"));
    if (cost > room) return false;
    room -= cost;
    for (const { at } of added) shown.add(at);
    return true;
  }
  const around = (at: number, margin: number): Span => [Math.max(0, at - margin), Math.min(last, at + margin)];
  const showNamed = (at: number): boolean => [blockAround(lines, at), around(at, 3), around(at, 0)].some(show);

  const named = [...linesNumberedIn(cue).filter((at) => at <= last), ...linesNamedIn(cue, lines)];
  const declared = declarationsOf(lines, functions);
  for (const { at, span } of declared.slice(0, 3)) if (!show(span)) showNamed(at);
  named.slice(0, 3).forEach(showNamed);
  // Imports are at the top, and new code often goes at the end.
  show([0, Math.min(last, edgeLines - 1)]);
  show([Math.max(0, last - edgeLines + 1), last]);
  for (const { span } of declared.slice(3)) show(span);
  named.slice(3, candidatesTried).forEach(showNamed);

  const spans: Span[] = [];
  for (const at of [...shown].sort((a, b) => a - b)) {
    const open = spans.at(-1);
    if (open?.[1] === at - 1) open[1] = at;
    else spans.push([at, at]);
  }
  return spans.map(([first, end]) => ({ from: first + 1, to: end + 1, text: lines.slice(first, end + 1).join("\n") }));
}

/** The whole declarations of `names`, methods included, as far as they fit in `tokens`. */
export function declaredExcerpts(text: string, names: string[], tokens: number): Excerpt[] {
  const lines = linesOf(text);
  let room = tokens;
  const taken: Excerpt[] = [];
  const spans = declarationsOf(lines, names).map(({ span }) => span);
  // A method comes before the class that holds it, which may not fit.
  for (const [first, last] of spans.sort(([a, b], [c, d]) => b - a - (d - c))) {
    const excerpt = { from: first + 1, to: last + 1, text: lines.slice(first, last + 1).join("\n") };
    if (estimateTokens(excerpt.text) > room || taken.some(({ from, to }) => from <= excerpt.to && excerpt.from <= to))
      continue;
    room -= estimateTokens(excerpt.text);
    taken.push(excerpt);
  }
  return taken.sort((a, b) => a.from - b.from);
}

/** Whether `text` declares `name`, as a method or at any depth. */
export function declares(text: string, name: string): boolean {
  return text.includes(name) && declarationsOf(linesOf(text), [name]).length > 0;
}

/** The parts of `after` around the lines that `before` lacks. */
export function changedExcerpts(before: string, after: string, tokens: number): Excerpt[] {
  const old = new Set(linesOf(before));
  const added = linesOf(after).flatMap((line, at) => (old.has(line) ? [] : `line ${at + 1}`));
  const spread = added.filter((_, index) => index % Math.ceil(added.length / candidatesTried) === 0);
  return chooseExcerpts(after, spread.join(" "), tokens);
}

/** Names that a text calls, quotes as code, or spells as only an identifier is. */
export function functionsNamedIn(text: string): string[] {
  const names = text.match(/(?<![\w$])(?:[\w$]+(?=[(`])|[a-z]+(?:_[a-z]|[A-Z])[\w$]*)/g);
  return [...new Set(names)];
}

/** In the order of `names`, each with the comment and decorators above it. */
function declarationsOf(lines: string[], names: string[]): { at: number; span: Span }[] {
  const wanted = new Map(names.map((name, rank) => [name, rank]));
  const found = lines.flatMap((whole, at) => {
    const line = whole.slice(0, 200);
    const [, own, goMethod] = method.exec(line) ?? [];
    const isLocal = /^\s+(?:const|let|var)\b/.test(line);
    const name = goMethod ?? (isLocal ? undefined : declaration.exec(line)?.[1]) ?? own ?? "";
    const rank = statements.has(name) ? undefined : wanted.get(name);
    return rank === undefined ? [] : { at, rank };
  });
  return found
    .sort((a, b) => a.rank - b.rank)
    .slice(0, candidatesTried)
    .map(({ at }) => {
      let [first, last] = [at, at];
      const depth = depthOf(lines[at]);
      while (/^\s*(?:\/?\*|\/\/|#|@)/.test(lines[first - 1] ?? "")) first--;
      const inside = (line: string): boolean =>
        depthOf(line) > depth || (depthOf(line) === depth && closesBlock.test(line));
      while (last + 1 < lines.length && inside(lines[last + 1] ?? "")) last++;
      while (last > at && lines[last]?.trim() === "") last--;
      return { at, span: [first, last] };
    });
}

const closesBlock = /^\s*(?:[)\]}]|end\b)/;

/** A blank line lies inside any block. */
function depthOf(line: string | undefined): number {
  const depth = line?.search(/\S/) ?? 0;
  return depth < 0 ? Number.POSITIVE_INFINITY : depth;
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF|\r?\n$/g, "").split(/\r?\n/);
}

const wordsOf = (text: string): Set<string> => new Set(text.match(/[\p{L}\p{N}_$]{2,}/gu));

function linesNumberedIn(cue: string): number[] {
  return [...cue.matchAll(/(?:\blines? |\.\w{1,4}:)([1-9]\d*)/gi)].map(([, number]) => Number(number) - 1);
}

/** Best first. A word weighs the more the fewer lines have it, and most where it is declared. */
function linesNamedIn(cue: string, lines: string[]): number[] {
  const wanted = wordsOf(cue);
  const hits = lines.map((line) => [...wordsOf(line)].filter((word) => wanted.has(word)));
  const counts = new Map<string, number>();
  for (const word of hits.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);
  const weigh = (word: string, line: string): number =>
    (declaration.exec(line.slice(0, 200))?.[1] === word ? 2 : 0) +
    (/[A-Z_\d]/.test(word.slice(1)) ? 3 : 1) / (counts.get(word) ?? 1);
  return lines
    .map((line, at) => ({ at, score: (hits[at] ?? []).reduce((sum, word) => sum + weigh(word, line), 0) }))
    .filter(({ score }) => score > 0.1)
    .sort((a, b) => b.score - a.score)
    .map(({ at }) => at);
}

/** By indentation, which every language has: up to the line that opens the block, and down to the one that closes it. */
function blockAround(lines: string[], at: number): Span {
  const depthAt = (index: number): number => depthOf(lines[index]);
  let first = at;
  for (let up = at - 1; up >= Math.max(0, at - reach) && depthAt(first) > 0; up--) {
    if (depthAt(up) < depthAt(first)) first = up;
  }
  let last = at;
  const continues = (index: number): boolean => depthAt(index) > depthAt(first) || closesBlock.test(lines[index] ?? "");
  while (last + 1 < lines.length && last < at + 2 * reach && continues(last + 1)) last++;
  return [Math.max(0, Math.min(first, at - 3)), Math.min(lines.length - 1, Math.max(last, at + 3))];
}
