import { posix } from "node:path";
import type { MappedFile } from "./symbols.js";

/** A project, as far as writing a test for it goes. */
export interface MappedProject {
  folder: string;
  /** By path, those nearest to the task first. */
  files: Map<string, MappedFile>;
  runner?: string;
  testCommand?: string;
  /** Of every runner that has one, by its name. */
  styles: ReadonlyMap<string, TestStyle>;
}

/** How a JavaScript runner's tests are written. */
export interface TestStyle {
  /** What a test file imports from where. */
  imports: [binding: string, module: string][];
  /** How a test opens, around its quoted title. */
  opening(title: string): string;
  assertion: string;
}

export interface PlannedTest {
  criterion: string;
  name: string;
  checks: string;
  /** Set where the criterion is no more than this, so that nothing is left to a test's writer. */
  example?: { call: string; stated: string };
}

/** A skeleton's line for a test: its assertion where that is known, else a comment that says what to check. */
export function lineFor({ checks, example }: PlannedTest, assertion: string, commentMark: string): string {
  if (!example) return `${commentMark} ${checks}`;
  return assertion.replace(/actual|expected/g, (slot) => (slot === "actual" ? example.call : example.stated));
}

/** How one language's projects place, name and begin their tests. */
export interface Dialect {
  language: string;
  /** The names that its runners collect. */
  tests: RegExp;
  /** A place for tests of `source`. `stem` is the file's name without what marks it as a test. */
  testFile(project: MappedProject, source: string, stem: string): string;
  /** From a criterion's ids and a few words of its text. */
  idName(ids: string[], words: string[]): string;
  /** From a phrase, or a name that is right already. */
  naturalName(phrase: string): string;
  importLine?(project: MappedProject, from: string, source: string, names: string[]): string;
  /** Whether another file can import `name`, which `file` declares at its top level. */
  isExported?(file: MappedFile, name: string): boolean;
  /** The test file with its imports and names in place, and a comment where each test's body goes. */
  skeleton?(project: MappedProject, file: string, imports: string[], tests: PlannedTest[]): Skeleton | undefined;
  /** What a new source file must do so that the import line finds `names`. */
  exportRule?(project: MappedProject, source: string, names: string[]): string;
}

interface Skeleton {
  text: string;
  /** An assertion in the runner's style. */
  assertion: string;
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

export const apart = /(?:^|\/)(?:e2e|fixtures?|examples?|integration)\//;

/** The existing test that lies closest to `source`. The runner finds it, so it finds a new one made like it. */
export function nearestTest({ files }: MappedProject, source: string, names: RegExp): MappedFile | undefined {
  const folders = posix.dirname(source).split("/");
  const closeness = ({ path }: MappedFile): number => {
    const parts = posix.dirname(path).split("/");
    const differing = parts.findIndex((part, index) => part !== folders[index]);
    return (differing < 0 ? parts.length : differing) * 10 - parts.length - (apart.test(path) ? 100 : 0);
  };
  return [...files.values()]
    .filter(({ path, isTest }) => isTest && names.test(path))
    .sort((a, b) => closeness(b) - closeness(a))[0];
}

/** Where tests of `source` go: beside it if `pattern` lies beside its own source, else in the pattern's folder. */
export function folderLike(pattern: MappedFile, source: string): string {
  const inTestFolder = /(?:^|\/)(?:tests?|specs?|__tests__)\//.test(pattern.path);
  return posix.dirname(inTestFolder ? pattern.path : source);
}

/** The test folder that a command such as `pytest tests/` names. In `--reporter spec` it is no folder. */
export function folderNamedBy(command = ""): string | undefined {
  const paths = command.replace(/(?:reporters?| -R) +\S+/g, "");
  return /(?:^|[\s"'])(?:\.\/)?(tests|specs?|__tests__|test(?=\/))(?:[/\s"']|$)/.exec(paths)?.[1];
}
