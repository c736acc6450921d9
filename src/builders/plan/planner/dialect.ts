import type { Criterion } from "../../../formats/verdict.js";
import type { Planning } from "./planning.js";

export interface PlannedTest {
  name: string;
  checks: string;
}

/** How one language's projects place, name and begin their tests. */
export interface Dialect {
  language: string;
  sources: RegExp;
  /** The names that its runners collect. */
  tests: RegExp;
  /** A place for tests of `source`. `stem` is the file's name without what marks it as a test. */
  testFile(planning: Planning, source: string, stem: string): string;
  /** From a criterion's ids and a few words of its text. */
  testName(ids: string[], words: string[]): string;
  importLine?(planning: Planning, from: string, source: string, names: string[]): string;
  /** The test file with its imports and names in place, and a comment where each test's body goes. */
  skeleton?(planning: Planning, file: string, imports: string[], tests: PlannedTest[]): Skeleton | undefined;
  /** What a new source file must do so that the import line finds `names`. */
  exportRule?(planning: Planning, source: string, names: string[]): string;
}

export interface Skeleton {
  text: string;
  /** An assertion in the runner's style. */
  assertion: string;
}

/** One test for each criterion that asks for one, named so that the verifier can tell whose it is. */
export function plannedTests(criteria: Criterion[], { testName }: Pick<Dialect, "testName">): PlannedTest[] {
  return criteria
    .filter(({ method }) => method === "test")
    .map(({ id, text, testIds }) => {
      const checks = text.replace(/\s+/g, " ").trim();
      // Words with digits could spell another criterion's id.
      const words = (checks.split(/, |\. |\(/)[0] ?? "").split(" ").filter((word) => /^\p{L}+$/u.test(word));
      return {
        name: testName(
          testIds[0] ?? [id],
          words.slice(0, 8).map((word) => word.toLowerCase()),
        ),
        checks,
      };
    });
}

export function snakeCase(parts: string[]): string {
  return (
    parts
      .join(" ")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join("_");
}
