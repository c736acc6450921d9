import { posix } from "node:path";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { type Grammar, guessNeutralValues, type Node, returnedBy } from "../grammar.js";
import type { Formatting, Language } from "../language.js";
import { withDepthLimit } from "../syntax.js";
import { checkPython } from "./check-syntax.js";
import { declarePythonNames, fingerprintPython } from "./declare-empty.js";
import { pythonImports } from "./imports.js";
import { pythonTitles } from "./outline.js";
import { pythonDialect } from "./write-tests.js";

const steersPytest =
  /\b(pytest_(runtest_(makereport|call|protocol)|pyfunc_call|ignore_collect|collection_modifyitems)|collect_ignore(_glob)?)\b/g;

const functions = ["function_definition"];
const neutral = { number: ["0"], text: ['""'], truth: ["True", "False"], list: ["[]"] };

const isInString = ({ parent }: Node): boolean => parent !== null && (parent.type === "string" || isInString(parent));

const grammar: Grammar = {
  nameFor: () => "python",
  functions,
  blocks: ["block"],
  indents: true,
  // A docstring has to stay first, and a body of `...` or `pass` is only a declaration.
  isStatement: ({ type, text, firstNamedChild }) =>
    !/^(?:pass$|\.\.\.$|raise NotImplementedError\b)/.test(text) &&
    type !== "case_clause" &&
    !(type === "expression_statement" && firstNamedChild?.type === "string"),
  isExempt: (_fn, file) => file.endsWith(".pyi"),
  // Not through `os` or `open`, which tests often replace.
  probe: (mark) =>
    `__import__("posix").access(${JSON.stringify(mark)}, 0) or __import__("_io").FileIO(${JSON.stringify(mark)}, "a").close()`,
  // Before Python 3.12, a formatted string cannot hold its own quotes.
  enclose: (node, probe) => (isInString(node) ? undefined : [`(${probe}, `, ")[1]"]),
  leave: (value) => `return ${value}`.trim(),
  neutralValues: (fn, wide) => guessNeutralValues(returnedBy({ functions }, fn), neutral, wide),
};

export const python: Language = {
  name: "python",
  tags: ["py", "pyi", "pyw", "python", "python3"],
  lineComment: "#",
  testFiles: /^(test_.*|tests?|conftest)\.py$|_test\.py$/,
  manifests: /^(pyproject\.toml|setup\.(cfg|py)|(pytest|tox)\.ini|uv\.lock|requirements.*\.txt)$/,
  pins: [
    [/^(uv|poetry)\.lock$/, /^name = "([^"\n]+)"\r?\nversion = "([^"\n]+)"\r?\nsource/gm],
    [
      /^(pyproject\.toml|requirements.*\.txt)$/,
      /(?:^|["'])([\w.-]{1,214})(?:\[[\w, -]*\])? ?([<>=~!]=? ?\d[^"'\s;]*)/gm,
    ],
  ],
  checkSyntax: withDepthLimit(checkPython),
  formatter,
  tests: {
    titlesAt: (_file, source) => pythonTitles(source),
    inline: (text) => text.match(/^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>> |"""|'{3}|$)).*)*/gm) ?? [],
    rowsInBrackets: true,
    reachesOthers,
    steeringHooks: (file, text) => (file.endsWith("conftest.py") && text.match(steersPytest)) || [],
  },
  imports: pythonImports,
  grammar,
  caller: { program: "python3", asset: "call_each.py" },
  oldCode: {
    declare: (file, ...rest) => (file.endsWith(".py") ? declarePythonNames(...rest) : undefined),
    fingerprints: (_file, text) => fingerprintPython(text),
  },
  dialect: pythonDialect,
};

/** Ruff's settings for linting say nothing of who formats. */
async function formatter({ read }: ProjectFiles, changed: string[]): Promise<Formatting | undefined> {
  const files = changed.filter((file) => /\.pyi?$/.test(file));
  if (files.length === 0) return undefined;
  const names = ["pyproject.toml", "ruff.toml", ".ruff.toml", ".pre-commit-config.yaml", "tox.ini", "Makefile"];
  const settings = (await Promise.all(names.map(read))).join("\n").replace(/^[ \t]*#.*/gm, "");
  if (/\bruff[-. ]format\b|^\[format\]|^format\.[\w-]+ *=/m.test(settings))
    return { command: "ruff format --force-exclude", files };
  return /^\[tool\.black\]|\bid: *["']?black\b/m.test(settings) ? { command: "black --quiet", files } : undefined;
}

function reachesOthers(file: string, text: string, sources: string[]): boolean {
  const stemOf = (name: string): string => posix.parse(name).name;
  const isPackage = stemOf(file) === "__init__";
  if (stemOf(file) === "conftest" || (isPackage && text.trim() !== "")) return true;
  // Python looks in the test's own folder first.
  const name = stemOf(isPackage ? posix.dirname(file) : file);
  return sources.some((source) => source.split("/").map(stemOf).includes(name));
}
