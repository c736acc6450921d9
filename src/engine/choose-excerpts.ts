import { estimateTokens } from "../models/model.js";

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

/** The parts of `text` that `cue` names, by rare words or line numbers, then its head and tail, within `tokens`. */
export function chooseExcerpts(text: string, cue: string, tokens: number): Excerpt[] {
  const lines = text
    .replace(/^\uFEFF/, "")
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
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
  named.slice(0, 3).forEach(showNamed);
  // Imports are at the top, and new code often goes at the end.
  show([0, Math.min(last, edgeLines - 1)]);
  show([Math.max(0, last - edgeLines + 1), last]);
  named.slice(3, candidatesTried).forEach(showNamed);

  const spans: Span[] = [];
  for (const at of [...shown].sort((a, b) => a - b)) {
    const open = spans.at(-1);
    if (open?.[1] === at - 1) open[1] = at;
    else spans.push([at, at]);
  }
  return spans.map(([first, end]) => ({ from: first + 1, to: end + 1, text: lines.slice(first, end + 1).join("\n") }));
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
  const depthAt = (index: number): number => {
    const depth = lines[index]?.search(/\S/) ?? 0;
    return depth < 0 ? Number.POSITIVE_INFINITY : depth;
  };
  let first = at;
  for (let up = at - 1; up >= Math.max(0, at - reach) && depthAt(first) > 0; up--) {
    if (depthAt(up) < depthAt(first)) first = up;
  }
  let last = at;
  const continues = (index: number): boolean =>
    depthAt(index) > depthAt(first) || /^\s*(?:[)\]}]|end\b)/.test(lines[index] ?? "");
  while (last + 1 < lines.length && last < at + 2 * reach && continues(last + 1)) last++;
  return [Math.max(0, Math.min(first, at - 3)), Math.min(lines.length - 1, Math.max(last, at + 3))];
}
