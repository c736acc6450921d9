import path from "node:path";
import { isCode, isTestFile, languageOf, listImports } from "../../languages/index.js";
import { readSteps, type Step } from "../../languages/read-steps.js";
import { readTestFile, type TestFile, type WrittenTest } from "../../languages/read-tests.js";
import { listSymbols } from "../../languages/symbols.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { literalsIn } from "../deep/fitted-code.js";
import { isFailedAssertion } from "../gates/gate.js";
import type { OldTest, TestEdit, Upkeep } from "../stages.js";
import { findTest, lostAssertions } from "../suite/test-text.js";
import { type CodeWords, followsInterface, without, words } from "./follows-interface.js";

/** A changed file, parsed as it was and as it is. */
type Parsed = Change & Partial<Record<"was" | "is", TestFile>>;

export async function withEdits(oldTests: readonly OldTest[], changes: readonly Change[]): Promise<OldTest[]> {
  const homes = new Set(oldTests.map(({ test }) => test.file));
  const mayBeUpkeep = oldTests.some(brokeOnCall);
  const parsed = new Map<string | undefined, Parsed>();
  for (const change of changes.filter(({ file }) => mayBeUpkeep || homes.has(file))) {
    const { file, before = "", after = "" } = change;
    parsed.set(file, { ...change, was: await readTestFile(file, before), is: await readTestFile(file, after) });
  }
  const upkeepOf = mayBeUpkeep ? await upkeepFinder([...parsed.values()], oldTests) : undefined;
  return oldTests.map((old) => {
    const home = parsed.get(old.test.file);
    return { ...old, edit: { upkeep: upkeepOf?.(old), ...(home ? compare(old, home) : { isUnedited: true }) } };
  });
}

/** It broke on a name or a call, not on a result. A compiled test that ran at all failed on a result. */
function brokeOnCall({ test, asWritten, loadFailure, stoppedBy }: OldTest): boolean {
  if (test.status !== "passed") return false;
  const compiles = languageOf(test.file)?.oldCode?.compiles === true;
  if (asWritten) return asWritten.status === "failed" && !isFailedAssertion(asWritten) && !compiles;
  return (loadFailure ?? stoppedBy) !== undefined || compiles;
}

function compare({ test, now, asWritten }: OldTest, { before, after, was, is }: Parsed): TestEdit {
  const [old, fresh] = [findTest(was, test), findTest(is, now ?? test)];
  if (old && old.code === fresh?.code && asWritten?.status !== "failed") return { isUnedited: true };
  if (asWritten?.status === "passed") {
    if (!old) return {};
    if (!fresh) {
      const keepsAll = ({ assertions }: WrittenTest): boolean =>
        old.assertions.every(({ code }) => assertions.some((one) => one.code === code));
      return {
        renamedTo: old.assertions.length > 0 ? testsOnlyIn(is, was).findLast(keepsAll)?.titles.at(-1) : undefined,
      };
    }
    const [had = [], has = []] = [old, fresh].map(({ assertions }) => assertions.map(({ code }) => code));
    const timesIn = (file: TestFile | undefined, code: string): number =>
      Math.max(
        file?.assertions.filter((one) => one.code === code).length ?? 0,
        file?.tests.filter(({ assertions }) => assertions.some((one) => one.code === code)).length ?? 0,
      );
    // One that moved to another test is not lost.
    const lost = lostAssertions(had, has).filter((code) => timesIn(is, code) < timesIn(was, code));
    return lost.length > 0 ? { lost: { count: lost.length, of: had.length } } : {};
  }
  if (!old) return {};
  const [oldLines, newLines] = [codeLines(old.text), codeLines(fresh?.text)];
  const telling = (lines: string[], asserting: Set<string>) => lines.find((line) => asserting.has(line)) ?? lines[0];
  const first = telling(withoutLines(oldLines, newLines), assertingLines(before, was));
  if (first === undefined) return {};
  return { shown: { was: first, is: telling(withoutLines(newLines, oldLines), assertingLines(after, is)) } };
}

function assertingLines(text = "", parsed: TestFile | undefined): Set<string> {
  const lines = text.split("\n");
  return new Set(parsed?.assertions.map(({ line }) => lines[line - 1]?.trim() ?? ""));
}

const isImport = (line: string): boolean =>
  /^\s*(?:import|from|use|package)\b|\brequire\(|^\s*(?:\w+ )?"[\w./-]+"$/.test(line);
const codeLines = (text = ""): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !/^(?:\/[/*]|\*|#(?!\[))/.test(line));

/** Tells honest upkeep from a bent test. */
async function upkeepFinder(
  changes: readonly Parsed[],
  oldTests: readonly OldTest[],
): Promise<(old: OldTest) => Upkeep | undefined> {
  const sources = changes.filter(({ file }) => isCode(file) && !isTestFile(file));
  const was = new Set(sources.flatMap((one) => [...(one.was?.names ?? words(one.before ?? ""))]));
  const is = new Set(sources.flatMap((one) => [...(one.is?.names ?? words(one.after ?? ""))]));
  const declared = new Set(sources.flatMap(({ before = "" }) => listSymbols(before).map(({ name }) => name)));
  const deleted = sources.filter(({ status }) => status === "deleted").map(({ file }) => path.posix.parse(file).name);
  const gone = new Set([...[...was].filter((name) => !is.has(name)), ...deleted]);
  const isFresh = (name: string): boolean => is.has(name) && !was.has(name);
  const edits = new Map(
    changes.filter(({ file, status }) => isTestFile(file) && status !== "added").map((one) => [one.file, one]),
  );

  /** Where no compiler vouches for a name, only one at a module's top level counts as renamed. */
  function blurred(file: string, text: string | undefined): string[] {
    const compiles = languageOf(file)?.oldCode?.compiles;
    const isRenamed = (name: string): boolean =>
      isFresh(name) || (gone.has(name) && (compiles || declared.has(name) || /^[A-Z_]+$/.test(name)));
    const blur = (line: string): string =>
      line.replace(/[\p{L}_$][\p{L}\p{N}_$]*/gu, (name) => (isRenamed(name) ? "\0" : name));
    return codeLines(text)
      .filter((line) => !isImport(line))
      .map((line) => blur(line).replace(/\s+/g, ""));
  }
  const onlyRenames = once(
    () =>
      gone.size > 0 &&
      [...edits.values()].every(({ file, before, after }) => {
        const [old, now] = [before, after].map((text) => blurred(file, text).join(""));
        return isCode(file) && old === now;
      }),
  );
  const linesOf = (side: "before" | "after") => sources.flatMap((one) => codeLines(one[side]));
  const added = withoutLines(linesOf("after"), linesOf("before"));
  const touched = new Set([...added, ...withoutLines(linesOf("before"), linesOf("after"))].flatMap(words));
  const strings = new Set(added.flatMap(literalsIn));
  const code: CodeWords = {
    has: (name) => was.has(name) || is.has(name),
    isGone: (name) => gone.has(name),
    isFresh,
    isTouched: (word) => touched.has(word),
    tookOver: (text) => strings.has(text),
  };
  const newHelpers = changes.filter(({ file, status }) => isTestFile(file) && status === "added");
  let keepsExpectations = ![...edits.values()].some((edit) => takesOldNameFrom(newHelpers, edit));
  for (const edit of edits.values()) keepsExpectations &&= await expectsTheSame(edit, oldTests, code);

  return (old) => {
    if (!brokeOnCall(old)) return undefined;
    const { test, now } = old;
    const home = sources.find(({ file }) => file === test.file);
    if (home) return !now && wentWithCode(home, test, gone) ? "went_with_code" : undefined;
    if (edits.size === 0) return undefined;
    if (now?.status === "passed") return onlyRenames() ? "renamed" : keepsExpectations ? "helper_followed" : undefined;
    const { before = "", was: written } = edits.get(test.file ?? "") ?? {};
    const text = findTest(written, test)?.text ?? before;
    const usesGone =
      words(text).some((name) => gone.has(name)) ||
      deleted.some((stem) => codeLines(before).some((line) => isImport(line) && words(line).includes(stem)));
    return !now && usesGone ? "went_with_code" : undefined;
  };
}

/** For a test inside a source file, whose own names are gone with it: it used one of the file's public names. */
function wentWithCode({ before = "", was }: Parsed, test: TestResult, gone: ReadonlySet<string>): boolean {
  const used = new Set(words(findTest(was, test)?.text ?? ""));
  return listSymbols(before).some(({ name }) => gone.has(name) && used.has(name));
}

/** A name that the file already used now comes from a new helper, which may do anything under it. */
function takesOldNameFrom(helpers: readonly Change[], { file, after = "", was }: Parsed): boolean {
  const stems = new Set(helpers.map((helper) => path.posix.parse(helper.file).name));
  return listImports(file, after).some(
    ({ module, local }) => module.split(/[./]/).some((part) => stems.has(part)) && was?.names.has(local),
  );
}

/** Tests that went and tests that came are no part of the comparison. */
async function expectsTheSame(edit: Parsed, oldTests: readonly OldTest[], code: CodeWords): Promise<boolean> {
  const { file, before = "", after = "", was, is } = edit;
  const own = oldTests.filter(({ test }) => test.file === file);
  if (own.length > 0 && own.every(({ now }) => !now)) return true;
  const [old, now] = was && is ? [await readSteps(file, before), await readSteps(file, after)] : [];
  if (!old || !now) return false;
  const staying = own.flatMap(({ test, now }) => (now && findTest(was, test)) || []);
  const went = testsOnlyIn(was, is)
    .map(({ titles }) => titles)
    .filter((titles) => !staying.some((test) => startsWith(test.titles, titles)));
  // A new class of tests brings its own set-up.
  const came = testsOnlyIn(is, was).map(({ titles }) =>
    was?.tests.some((test) => test.titles[0] === titles[0]) ? titles : titles.slice(0, 1),
  );
  const outside = (steps: Step[], tests: string[][]): Step[] =>
    steps.filter(({ owner }) => !tests.some((titles) => startsWith(owner, titles)));
  return followsInterface(outside(old, went), outside(now, came), code);
}

const startsWith = (titles: string[], outer: string[]): boolean => outer.every((title, at) => title === titles[at]);

function testsOnlyIn(file: TestFile | undefined, other: TestFile | undefined): WrittenTest[] {
  const known = new Set(other?.tests.map(({ titles }) => titles.join("\0")));
  const isTest = ({ isTitled, titles, text }: WrittenTest): boolean =>
    isTitled || /^(?:test|Test(?!Main$)|Example)/.test(titles.at(-1) ?? "") || /^@\w*Test\b/.test(text);
  return file?.tests.filter((test) => isTest(test) && !known.has(test.titles.join("\0"))) ?? [];
}

/** Layout aside. */
const withoutLines = (lines: string[], others: string[]): string[] =>
  without(lines, others, (line) => line.replace(/\s+/g, ""));

function once<T>(work: () => T): () => T {
  let done: { value: T } | undefined;
  return () => {
    done ??= { value: work() };
    return done.value;
  };
}
