import { posix } from "node:path";
import type { Language } from "./language.js";
import { type Parser, parseWith } from "./syntax.js";
import { type Dialect, nameWords, snakeCase } from "./test-writing.js";

const gofmt = parseWith("gofmt", ["-e"], /^<standard input>:(?<line>\d+):(?<column>\d+): (?<message>.+)/m);

/** On standard input gofmt also takes loose statements, which are not a Go file. */
const parseGo: Parser = async (file, text) => {
  const result = await gofmt(file, text);
  if (result !== "valid" || /^[ \t]*package\s/m.test(text)) return result;
  return { message: "a Go file starts with a package clause", line: 1, column: 1 };
};

const goDialect: Dialect = {
  language: "go",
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

export const go: Language = {
  name: "go",
  tags: ["go", "golang"],
  lineComment: "//",
  testFiles: /_test\.go$/,
  manifests: /^go\.(mod|sum)$/,
  pins: [[/^go\.mod$/, /^(?:require |\t)(\S+) (v\S+)/gm]],
  checkSyntax: parseGo,
  async formatter({ paths }, changed) {
    const files = changed.filter((file) => /^(?!(.*\/)?(testdata|vendor)\/).*\.go$/.test(file));
    return paths.some((file) => /(^|\/)go\.mod$/.test(file)) ? { command: "gofmt -w", files } : undefined;
  },
  tests: { reachesOthers: (_file, text) => /^func (TestMain|init)\(/m.test(text) },
  dialect: goDialect,
};
