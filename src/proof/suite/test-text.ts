import { isTestFile, languageOf, listInlineTests } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";

const opensTest = /\b(?:test|it|def|func|fn|void)\b/;
const indentOf = (line: string): number => line.length - line.trimStart().length;

/** Where a test is written, and its text as far as the indentation shows. A computed name is not found. */
export function findTest(source: string, name: string): { line: number; text: string } | undefined {
  const lines = source.split("\n");
  const spellings = [`"${name}"`, `'${name}'`, `\`${name}\``, ` ${name.split("[")[0]}(`];
  const first = lines.findIndex((line) => opensTest.test(line) && spellings.some((spelt) => line.includes(spelt)));
  if (first < 0) return undefined;
  const indent = indentOf(lines[first] ?? "");
  const next = lines.findIndex((line, index) => index > first && indentOf(line) <= indent && opensTest.test(line));
  return { line: first + 1, text: lines.slice(first, next < 0 ? undefined : next).join("\n") };
}

const string = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/.source;
const hashProse = new RegExp(`"""[^]*?(?:"""|$)|${string}|#.*`, "g");
const otherProse = new RegExp(`${string}|//.*|/\\*[^]*?(?:\\*/|$)`, "g");
const tautology =
  /\bassert (?:True|1)[ \t]*(?=,|$)|\b(?:assert(?:\.ok|True)?|expect)!?\((?:true|True|1)\)|\b(?:assert\.\w+|assertEquals?|assert_eq!)\((\w+), \1\)|\bassert (\w+) == \2$/gm;
const assertion = [
  /\b_?(?:assert|[a-z]*Assert)|\b(?:raise|raises|throw|should)\b/,
  /\b_?(?:expect|check|verify|should)(?![a-z])\w{0,80}[(.<]/,
  /\b(?:ok|fail|\w{0,20}[eE]quals?)\(|\bt\.(?!diagnostic|[lL]og|mock|Parallel|Helper)|\w\(t[,)]|\.(?:unwrap(?:_err)?|expect)\(/,
];

/** Whether a test's own text holds no assertion. Words in its comments and strings, and `assert True`, are none. */
export function assertsNothing({ name, file = "" }: { name: string; file?: string }, source = ""): boolean {
  const written = findTest(source, name);
  if (written === undefined) return false;
  return !hasAssertion(file, written.text.replace(name, ""));
}

export function hasAssertion(file: string, text: string): boolean {
  const code = withoutProse(file, text).replace(tautology, "");
  return assertion.some((pattern) => pattern.test(code));
}

/** Code without its comments and strings. */
export function withoutProse(file: string, text: string): string {
  return text.replace(languageOf(file)?.lineComment === "#" ? hashProse : otherProse, "");
}

const offersCode = /^(?:export\b|module\.exports\b|exports\.)/m;

/** A test file by its name, or one under any name that the runner found tests in and that has no code beside them. */
export function holdsOnlyTests({ file, before, after }: Change, suiteFiles: ReadonlySet<string | undefined>): boolean {
  if (isTestFile(file)) return true;
  if (!suiteFiles.has(file) || languageOf(file)?.tests.inlineIsUsual) return false;
  return [before, after].every((text = "") => !offersCode.test(text) && listInlineTests(file, text).length === 0);
}
