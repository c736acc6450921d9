import { plainLine } from "../../../formats/plain-text.js";
import type { MappedFile } from "./map-repository.js";
import type { Planning } from "./planning.js";

export interface PlannedTest {
  criterion: string;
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
  idName(ids: string[], words: string[]): string;
  /** From a phrase, or a name that is right already. */
  naturalName(phrase: string): string;
  importLine?(planning: Planning, from: string, source: string, names: string[]): string;
  /** Whether another file can import `name`, which `file` declares at its top level. */
  isExported?(file: MappedFile, name: string): boolean;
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

/** One test for each criterion that asks for one, under the planner's name for it or one from the criterion's words. */
export function plannedTests(
  { sprint, files, smallBuilder }: Planning,
  file: string,
  { idName, naturalName }: Pick<Dialect, "idName" | "naturalName">,
  proposed: readonly { criterion: string; name: string }[] = [],
): PlannedTest[] {
  const taken = new Set<string>();
  const isFree = (name: string): boolean => !taken.has(name) && !holdsTest(files.get(file)?.text ?? "", name);
  return sprint.criteria
    .filter(({ method }) => method === "test")
    .map(({ id, text, testIds }) => {
      const checks = text.replace(/\s+/g, " ").trim();
      if (smallBuilder) {
        // Words with digits could spell another criterion's id.
        const words = (checks.split(/, |\. |\(/)[0] ?? "").split(" ").filter((word) => /^\p{L}+$/u.test(word));
        const start = words.slice(0, 8).map((word) => word.toLowerCase());
        return { criterion: id, name: idName(testIds[0] ?? [id], start), checks };
      }
      const own = proposed.find(({ criterion }) => criterion === id)?.name ?? "";
      const names = [plainLine(own), phraseOf(checks)].filter(
        (phrase) => /\p{L}/u.test(phrase) && phrase.length <= 120,
      );
      let name = names.map(naturalName).find(isFree);
      for (let count = 2; name === undefined; count++)
        name = [naturalName(`${names[0] ?? "case"} ${count}`)].find(isFree);
      taken.add(name);
      return { criterion: id, name, checks };
    });
}

/** A criterion's first sentence, less its wording for a spec and any sign that would need escaping in a name. */
function phraseOf(criterion: string): string {
  const words = (criterion.split(/\.(?: |$)/)[0] ?? "")
    .replace(/^(?:AC\d+: )?(?:(?:When|Given) )?|(?: is called)?,? then(?: it)?\b| is called,? it\b/gi, "")
    .replace(/["'`\\%$]/g, "")
    .split(" ");
  return words.filter((_, count) => words.slice(0, count + 1).join(" ").length <= 90).join(" ");
}

/** Whether a test file's text has a test of that name, as a title or as a function. */
export function holdsTest(text: string, name: string): boolean {
  const titles = text.matchAll(/(["'`])((?:\\.|(?!\1).){1,300})\1\s*,|\b(?:def|func|fn|void|fun) (\p{ID_Continue}+)/gu);
  const wanted = snakeCase([name]);
  return [...titles].some(([, , title, declared]) => snakeCase([title ?? declared ?? ""]) === wanted);
}

/** The words of a phrase or an identifier, less a leading "test". */
export function nameWords(phrase: string): string[] {
  const words = snakeCase([phrase.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")]).split("_");
  return words.slice(words[0] === "test" ? 1 : 0, 14);
}

export function snakeCase(parts: string[]): string {
  return (
    parts
      .join(" ")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join("_");
}
