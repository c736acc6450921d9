import { posix } from "node:path";
import { type Dialect, nameWords, snakeCase } from "./dialect.js";
import { javascriptDialect } from "./javascript-dialect.js";
import { pythonDialect } from "./python-dialect.js";

const goDialect: Dialect = {
  language: "go",
  sources: /\.go$/,
  tests: /_test\.go$/,
  testFile: (_planning, source, stem) => posix.join(posix.dirname(source), `${snakeCase([stem])}_test.go`),
  naturalName: (phrase) =>
    /^Test\w+$/.test(phrase)
      ? phrase
      : `Test${nameWords(phrase)
          .map((word) => word.replace(/^./u, (first) => first.toUpperCase()))
          .join("")}`,
  idName: (ids, words) => `Test${snakeCase([...ids, ...words]).replace(/^./, (first) => first.toUpperCase())}`,
};

/** Undefined for other languages, where the planner says where the tests go. */
export function dialectOf(file: string): Dialect | undefined {
  return [javascriptDialect, pythonDialect, goDialect].find(({ sources }) => sources.test(file));
}

/** Snake case is a valid test name nearly everywhere. */
export function namingOf(testFile: string): Pick<Dialect, "idName" | "naturalName"> {
  return dialectOf(testFile) ?? pythonDialect;
}
