import { posix } from "node:path";
import type { MappedProject } from "../test-writing.js";
import {
  type Dialect,
  folderLike,
  folderNamedBy,
  lineFor,
  nameWords,
  nearestTest,
  snakeCase,
} from "../test-writing.js";
import { pythonImports } from "./imports.js";

const tests = /(?:^|\/)test_[^/]*\.py$|_test\.py$/;

export const pythonDialect: Dialect = {
  language: "python",
  tests,

  testFile(project, source, stem) {
    const pattern = nearestTest(project, source, tests);
    const name = pattern?.path.endsWith("_test.py") ? `${snakeCase([stem])}_test.py` : `test_${snakeCase([stem])}.py`;
    if (pattern) return posix.join(folderLike(pattern, source), name);
    const hasFolder = [...project.files.keys()].some((file) => file.startsWith("tests/"));
    // pytest puts a test's own folder on the path, so at the import root it needs no configuration.
    return posix.join(folderNamedBy(project.testCommand) ?? (hasFolder ? "tests" : importRoot(project, source)), name);
  },

  naturalName: (phrase) => (/^test_\w+$/.test(phrase) ? phrase : ["test", ...nameWords(phrase)].join("_")),

  idName: (ids, words) => snakeCase(["test", ...ids, ...words]),

  importLine(project, _from, source, names) {
    const module = posix.relative(importRoot(project, source), source).replace(/(?:\/__init__)?\.py$/, "");
    return `from ${module.replaceAll("/", ".")} import ${names.join(", ")}`;
  },

  skeleton({ runner, testCommand }, file, imports, planned) {
    const assertion = "assert actual == expected";
    if (!/unittest|django/.test(`${runner} ${testCommand}`)) {
      const functions = planned.map((test) => `def ${test.name}():\n    ${lineFor(test, assertion, "#")}`);
      return { text: [imports.join("\n"), ...functions].join("\n\n\n"), assertion };
    }
    const methods = planned
      .map((test) => `    def ${test.name}(self):\n        ${lineFor(test, assertion, "#")}`)
      .join("\n\n");
    return {
      text: `import unittest\n\n${imports.join("\n")}\n\n\nclass ${suiteName(file)}(unittest.TestCase):\n${methods}`,
      assertion,
    };
  },
};

function suiteName(file: string): string {
  const words = nameWords(posix.parse(file).name.replace(/_test$/, ""));
  return `Test${words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join("")}`;
}

/** The folder that imports of `source` start from: `src` unless the tests spell it out, else where the nearest test's do. */
function importRoot(project: MappedProject, source: string): string {
  const parts = source.split("/");
  const src = parts.indexOf("src");
  const pattern = nearestTest(project, source, tests)?.text ?? "";
  if (src < 0) {
    const imported = new Set(pythonImports.find(pattern).map(({ module }) => module.split(".")[0]));
    const top = parts.findIndex((part) => imported.has(part.replace(/\.py$/, "")));
    return posix.join(".", ...parts.slice(0, Math.max(0, top)));
  }
  const spelled = /^(?:from|import) src\b/m.test(pattern);
  return posix.join(".", ...parts.slice(0, spelled ? src : src + 1));
}
