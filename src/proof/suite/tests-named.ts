import { plainLine } from "../../formats/plain-text.js";
import { languageOf } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";

type NamedTest = Pick<TestResult, "suite" | "name" | "file" | "ranIn">;

/** What is filled in when a test runs: a template's `${…}`, and `%s` or `$field` in the title of a table. */
const placeholder = /\$\{[^}]{0,200}\}|%[sdifjopO#$]|\$[A-Za-z_\d][\w.]*/;
const maxLength = 1000;

/**
 * The tests that a person or a model means by a name: a test, a suite, a class or a file, with or without the
 * file and the suites before it, in any runner's spelling. A table's title, or one pytest row, means all its rows.
 */
export function testsNamed<Test extends NamedTest>(written: string, tests: readonly Test[]): Test[] {
  // A full name as a runner gave it is taken exactly: titles may differ only in case or punctuation.
  const exact = tests.find(({ suite, name }) => written.endsWith(name) && [...suite, name].join(" > ") === written);
  if (exact) {
    const path = [...exact.suite, ownName(exact)];
    return tests.filter((test) => [...test.suite, ownName(test)].slice(0, path.length).join("\0") === path.join("\0"));
  }
  const { bare, withRows, withoutRows } = readName(written);
  const named = tests.filter((test) => {
    const { spellings } = namesOf(test);
    return (hasRows(test) ? withoutRows : withRows).some((reading) => spellings.has(reading));
  });
  if (named.length > 0 || !placeholder.test(bare)) return named;
  const fits = fitterOf(bare);
  return tests.filter((test) => namesOf(test).endings.some(fits));
}

const knownLists = new WeakMap<readonly string[], (test: NamedTest) => boolean>();

/**
 * Whether `knownFailures` names this test, in any spelling that `testsNamed` reads. The name of a suite or a file
 * excuses none of the tests in it: a file is listed because it does not load.
 */
export function isKnownFailure(test: NamedTest, knownFailures: readonly string[]): boolean {
  const isListed = knownLists.get(knownFailures) ?? listMatcher(knownFailures);
  knownLists.set(knownFailures, isListed);
  return isListed(test);
}

function listMatcher(list: readonly string[]): (test: NamedTest) => boolean {
  if (list.length === 0) return () => false;
  const names = list.map(readName);
  const exact = new Set(list);
  const withRows = new Set(names.flatMap((name) => name.withRows));
  const withoutRows = new Set(names.flatMap((name) => name.withoutRows));
  const fitters = names.filter(({ bare }) => placeholder.test(withoutRow(bare))).map(({ bare }) => fitterOf(bare));
  return (test) => {
    const readings = hasRows(test) ? withoutRows : withRows;
    const isMeant = (ending: string) => readings.has(ending) || fitters.some((fits) => fits(ending));
    return exact.has([...test.suite, test.name].join(" > ")) || namesOf(test).endings.some(isMeant);
  };
}

/** The ways to read a written name, folded. Those `withoutRows` are for pytest's tests. */
function readName(written: string): { bare: string; withRows: string[]; withoutRows: string[] } {
  const text = plainLine(written, maxLength);
  const bare = text.replace(/^(["'`])(.*)\1$/, "$2").replace(/^\.\/|(?<=\w)\(\)$/g, "");
  // As the evidence itself describes a test: "name" (file:line).
  const described = /^"(.*)" \((.+?)(?::\d+)?\)$/.exec(text);
  const readings = [...new Set([text, bare, described ? `${described[2]}::${described[1]}` : text])];
  const folded = (texts: string[]) => texts.map(fold).filter((reading) => reading !== "");
  return { bare, withRows: folded(readings), withoutRows: folded(readings.map(withoutRow)) };
}

const knownTitles = new WeakMap<readonly string[], ((name: string) => boolean)[]>();

/** The tests under a path of titles as the source has them, outermost first. */
export function testsUnder<Test extends NamedTest>(titles: readonly string[], tests: readonly Test[]): Test[] {
  const fitters = knownTitles.get(titles) ?? titles.map(fitterOf);
  knownTitles.set(titles, fitters);
  return tests.filter((test) => {
    const { parts } = namesOf(test);
    return fitters.length <= parts.length && fitters.every((fits, depth) => fits(parts[depth] ?? ""));
  });
}

/** The full names that most resemble one that names no test, the nearest first. */
export function nearTestNames(written: string, tests: readonly NamedTest[], count = 3): string[] {
  const wanted = trigramsOf(plainLine(written, maxLength));
  const likeness = (text: string) => {
    const own = trigramsOf(text);
    return (2 * [...own].filter((trigram) => wanted.has(trigram)).length) / (own.size + wanted.size || 1);
  };
  const scores = new Map<string, number>();
  for (const test of tests) {
    const name = [...test.suite, ownName(test)].join(" > ");
    if (!scores.has(name)) scores.set(name, Math.max(likeness(name), likeness(ownName(test))));
  }
  const near = [...scores].filter(([, score]) => score >= 0.25).sort(([, a], [, b]) => b - a);
  return near.slice(0, count).map(([name]) => name);
}

/** A test's name without pytest's row, since a parametrized test is one test. */
export function ownName(test: NamedTest): string {
  return hasRows(test) ? withoutRow(test.name) : test.name;
}

const hasRows = ({ file }: NamedTest): boolean => file === undefined || languageOf(file)?.tests.rowsInBrackets === true;
const withoutRow = (name: string): string => name.replace(/(?<=\w)\[.*/s, "");

/** Runners and people part a name's pieces in many ways, and Go writes a space as an underscore. */
function fold(text: string): string {
  const lower = text.normalize("NFC").toLowerCase();
  return lower.replace(/[\s:>›»/\\._#]+/g, " ").trim() || lower.trim();
}

interface Names {
  parts: string[];
  /** The test's name, with ever more of its suites and its file before it. */
  endings: string[];
  spellings: Set<string>;
}

const known = new WeakMap<NamedTest, Names>();

function namesOf(test: NamedTest): Names {
  const cached = known.get(test);
  if (cached) return cached;
  const parts = [...test.suite, ownName(test)].map(fold);
  const folders = test.file?.split("/") ?? [];
  const paths = folders.map((_, start) => folders.slice(start).join("/"));
  // Python and Rust name a module, which is the path without its ending.
  const places = ["", test.ranIn ?? "", ...paths, ...paths.map((path) => path.replace(/\.\w+$/, ""))].map(fold);
  const runsTo = (end: number) =>
    parts
      .slice(0, end)
      .flatMap((_, start) => places.map((place) => `${place} ${parts.slice(start, end).join(" ")}`.trim()));
  const spellings = new Set([...paths.map(fold), ...parts.flatMap((_, last) => runsTo(last + 1))]);
  const names = { parts, endings: runsTo(parts.length), spellings };
  known.set(test, names);
  return names;
}

/** Whether a folded name is this title, with anything in its placeholders. */
function fitterOf(title: string): (name: string) => boolean {
  const whole = fold(title);
  const pieces = title.split(placeholder).map((piece) => fold(`(${piece})`).slice(1, -1).trim());
  const [first = "", ...rest] = pieces;
  const last = rest.pop();
  return (name) => {
    if (last === undefined) return name === whole;
    let at = name.startsWith(first) ? first.length : -1;
    for (const piece of rest) {
      const found = at < 0 ? -1 : name.indexOf(piece, at);
      at = found < 0 ? -1 : found + piece.length;
    }
    return at >= 0 && name.slice(at).endsWith(last);
  };
}

function trigramsOf(text: string): Set<string> {
  const padded = ` ${fold(text).replace(/\btest ?/g, "")} `;
  return new Set(Array.from({ length: padded.length - 2 }, (_, at) => padded.slice(at, at + 3)));
}
