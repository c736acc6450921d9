import { isTestFile, languageOf, listInlineTests } from "../../languages/index.js";
import { readTestFile, type TestFile, type WrittenTest } from "../../languages/read-tests.js";
import type { TestResult } from "../../runners/runner.js";
import { tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import { testsUnder } from "./tests-named.js";

type NamedTest = Pick<TestResult, "suite" | "name" | "file">;

/** Where a test that ran is written. Undefined unless exactly one place fits, and then nothing is said of its text. */
export function findTest(written: TestFile | undefined, test: NamedTest): WrittenTest | undefined {
  const path = [...test.suite, test.name];
  // A Go function is one test with its subtests.
  const outer = test.file?.endsWith(".go") ? path.find((part) => /^(?:Test|Example|Fuzz)/.test(part)) : undefined;
  const name = (outer ?? test.name).replace(/[[(].*/s, "").replace(/.*::/, "");
  const fitting = (written?.tests ?? []).filter(({ titles, isTitled }) =>
    isTitled ? titles.length === path.length && testsUnder(titles, [test]).length > 0 : titles.at(-1) === name,
  );
  const exact = fitting.filter(({ titles }) => path.join("\0").endsWith(titles.join("\0")));
  return [fitting, exact].find(({ length }) => length === 1)?.[0];
}

export type TestFinder = (test: NamedTest) => Promise<WrittenTest | undefined>;

/** Finds tests in a git tree, and parses each file once. */
export function testFinder(root: string, tree: string): TestFinder {
  const files = new Map<string, Promise<TestFile | undefined>>();
  const read = async (file: string) =>
    readTestFile(file, (await tryGit(root, ["cat-file", "blob", `${tree}:./${file}`])).stdout.toString());
  return async (test) => {
    if (test.file === undefined) return undefined;
    if (!files.has(test.file)) files.set(test.file, read(test.file));
    return findTest(await files.get(test.file), test);
  };
}

/** The assertions that a test had and has no more, unless it has new ones: then it may only have been reworded. */
export function lostAssertions(was: readonly string[], is: readonly string[]): string[] {
  return is.every((one) => was.includes(one)) ? was.filter((one) => !is.includes(one)) : [];
}

const offersCode = /^(?:export\b|module\.exports\b|exports\.)/m;

/** A test file by its name, or one under any name that the runner found tests in and that has no code beside them. */
export function holdsOnlyTests({ file, before, after }: Change, suiteFiles: ReadonlySet<string | undefined>): boolean {
  if (isTestFile(file)) return true;
  if (!suiteFiles.has(file) || languageOf(file)?.tests.inlineIsUsual) return false;
  return [before, after].every((text = "") => !offersCode.test(text) && listInlineTests(file, text).length === 0);
}
