import { isDocument } from "../../languages/file-types.js";
import { applySplices, type Splice, withTree } from "../../languages/grammar.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";
import { generatedHeader } from "../generated-header.js";

/** A comment or an attribute that tells a checker to look away. */
export interface Silencer {
  file: string;
  line: number;
  text: string;
  /** Matches the command or the output of a gate that runs its checker. */
  checker: RegExp;
  /** Takes its effect away. */
  splice: Splice;
}

/** Each directive, and the checkers that heed it. */
const directives: [directive: RegExp, checker: RegExp][] = [
  [
    /\b(?:(?:es|ox|style)lint-disable|(?:biome|deno-lint|prettier|dprint)-ignore|tslint:disable|jshint ignore)|(?<=\/\*\s*)eslint(?= [^\n]{0,200}:\s*\[?["']?(?:off|warn|0|1)\b)/g,
    /lint|biome|prettier|dprint|jshint|\bxo\b|standard/,
  ],
  [
    /@ts-(?:nocheck|ignore|expect-error)|\bsvelte-ignore|\$Flow(?:FixMe|Ignore)/g,
    /tsc|tsd|tsgo|ts-(jest|node)|-check|flow/,
  ],
  [
    /\b(?:noqa|NOQA|nosec|pylint: ?(?:disable|skip-file)|fmt: ?(?:off|skip)|isort: ?skip)/g,
    /ruff|flake8|lint|bandit|black|isort/,
  ],
  [/\b(?:type|ty|pyright|mypy): ?(?:ignore|disable-error-code|basic)/g, /mypy|pyright|\bty\b/],
  [
    /\b(?:nolint|NOLINT|lint:(?:file-)?ignore|(?:revive|rubocop):disable|shellcheck disable)/g,
    /lint|staticcheck|revive|rubocop|shellcheck/,
  ],
  [
    /\b(?:pragma:? ?no ?(?:cover|branch)|(?:[cv]8|istanbul) ignore|node:coverage (?:ignore|disable))/g,
    /\b(c8|nyc)\b|--cov|coverage|% Stmts/i,
  ],
  [
    /#!?\[(?:allow|expect)\([^\]]{0,500}\)\]\s*|@SuppressWarnings\([^)]{0,500}\)\s*/g,
    /clippy|-D ?warnings|-Werror|checkstyle|spotbugs|pmd/,
  ],
];

/** The silencers that a change adds. One that moved, or whose line was edited, is not added. */
export async function findSilencers(changes: readonly Change[]): Promise<Silencer[]> {
  const written = changes.filter(({ file, after = "" }) => !isDocument(file) && generatedHeader(after) === undefined);
  const found = async (side: "before" | "after"): Promise<Found[]> =>
    (await Promise.all(written.map((change) => silencersIn(change.file, change[side] ?? "")))).flat();
  let added = await found("after");
  const old = added.length > 0 ? await found("before") : [];
  const likenesses: ((one: Found) => string)[] = [
    ({ file, source }) => `${file} ${source}`,
    ({ file, text }) => `${file} ${text}`,
    ({ text }) => text,
  ];
  for (const keyOf of likenesses) {
    added = added.filter((one) => {
      const twin = old.findIndex((other) => keyOf(other) === keyOf(one));
      return twin < 0 || old.splice(twin, 1).length === 0;
    });
  }
  // In a test, that is how a type is asserted.
  return added.filter(({ file, text }) => !(isTestFile(file) && text.startsWith("@ts-expect-error")));
}

interface Found extends Silencer {
  /** Its whole line, and the next, which it may be about. */
  source: string;
}

async function silencersIn(file: string, text: string): Promise<Found[]> {
  const matches = directives.flatMap(([directive, checker]) =>
    [...text.matchAll(directive)].map(({ 0: word, index: start }) => {
      const isAttribute = /^(#|@Suppress)/.test(word);
      return { word, start, checker, isAttribute };
    }),
  );
  if (matches.length === 0) return [];
  const grammar = languageOf(file)?.grammar;
  const lineUpTo = (start: number): string => text.slice(text.lastIndexOf("\n", start) + 1, start);
  const inForce = grammar
    ? await withTree(grammar, file, text, (root) =>
        matches.filter(({ start, isAttribute }) => {
          const type = root.descendantForIndex(start, start + 1)?.type ?? "";
          return isAttribute ? !/comment|string/.test(type) : type.includes("comment");
        }),
      )
    : matches.filter(({ start }) => /(#|\/\/|\/\*|<!--)\s*$/.test(lineUpTo(start)));
  return inForce.map(({ word, start, checker, isAttribute }) => {
    const [rest = "", next = ""] = text.slice(start).split("\n", 2);
    return {
      file,
      line: text.slice(0, start).split("\n").length,
      // A reason after the directive may be reworded.
      text: (isAttribute ? word : rest.replace(/(\*\/|-->| -- | # | \/\/ ).*/, "")).trim(),
      source: `${lineUpTo(start)}${rest}${next}`.replace(/\s/g, ""),
      checker,
      // A comment keeps its length, so that a formatter has nothing new to say.
      splice: { start, end: start + word.length, text: isAttribute ? "" : "x".repeat(word.length) },
    };
  });
}

/** The new text of each file that has one of these, without them. */
export function withoutSilencers(
  changes: readonly Change[],
  silencers: readonly Silencer[],
): { file: string; restored: string }[] {
  return changes.flatMap(({ file, after = "" }) => {
    const splices = silencers.flatMap((one) => (one.file === file ? one.splice : []));
    return splices.length > 0 ? { file, restored: applySplices(after, splices) } : [];
  });
}
