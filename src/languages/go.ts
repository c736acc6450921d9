import { posix } from "node:path";
import { compiledOldCode } from "./declare-compiled.js";
import { type Declarations, fieldText, type Grammar, insertAt, type Node } from "./grammar.js";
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

const grammar: Grammar & { declarations: Declarations } = {
  nameFor: () => "go",
  functions: ["function_declaration", "method_declaration"],
  blocks: ["statement_list"],
  isExempt: (fn, file) =>
    /_(?:windows|darwin|plan9|js|wasm|\w+bsd)\.go$/.test(file) ||
    /^\/\/go:build /m.test(fn.tree.rootNode.text.slice(0, 2000)),
  probe: (mark) => `specproofos.Mkdir(${JSON.stringify(mark)}, 0700);`,
  beforeProbes: (root) => insertAt(endOfPackage(root), '; import specproofos "os"'),
  leave: (value) => `if true { return ${value} };`,
  neutralValues(fn) {
    const result = fn.childForFieldName("result");
    const listed = result?.type === "parameter_list" ? result.namedChildren : undefined;
    const types = listed?.flatMap((one) =>
      Array<string>(one.childrenForFieldName("name").length || 1).fill(fieldText(one, "type")),
    );
    const zero = (types ?? (result ? [result.text] : [])).map(zeroOf).join(", ");
    return zero === "false" ? [zero, "true"] : [zero];
  },
  declarations: {
    membersOf: () => undefined,
    keyOf(node) {
      if (/^(?:import|package|comment)/.test(node.type)) return undefined;
      const names = node
        .descendantsOfType(["type_spec", "const_spec", "var_spec"])
        .map((one) => fieldText(one, "name"));
      return `${/(\w+)(?:\[.*\])?\)$/.exec(fieldText(node, "receiver"))?.[1] ?? ""}.${fieldText(node, "name") || names[0]}`;
    },
    specsOf: (node) =>
      /^(?:const|var|type)_declaration$/.test(node.type)
        ? node.descendantsOfType(/^type/.test(node.type) ? "type_spec" : ["const_spec", "var_spec"])
        : undefined,
    // Go refuses an import that nothing uses.
    addImports(text, before, after) {
      const had = new Set(before.descendantsOfType("import_spec").map((one) => one.text));
      const nameOf = (one: Node) => fieldText(one, "name") || /(\w+)(?:[./]v\d+)?"$/.exec(one.text)?.[1];
      const added = after
        .descendantsOfType("import_spec")
        .filter((one) => !had.has(one.text) && text.includes(`${nameOf(one)}.`));
      const at = endOfPackage(before);
      return text.slice(0, at) + added.map((one) => `; import ${one.text}`).join("") + text.slice(at);
    },
    stub: "",
  },
};

const endOfPackage = (root: Node): number => root.descendantsOfType("package_clause")[0]?.endIndex ?? 0;

function zeroOf(type: string): string {
  if (/^(?:error$|any$|\*|\[\]|map\[|func\b)/.test(type)) return "nil";
  if (/^(?:u?int\d*|float\d+|byte|rune)$/.test(type)) return "0";
  return type === "string" ? '""' : type === "bool" ? "false" : `*new(${type})`;
}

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
  grammar,
  oldCode: compiledOldCode(grammar),
  dialect: goDialect,
};
