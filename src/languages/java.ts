import { compiledOldCode } from "./declare-compiled.js";
import { type Declarations, fieldText, type Grammar, type Node } from "./grammar.js";
import type { Language } from "./language.js";

const neutral: [type: RegExp, values: string[]][] = [
  [/^(?:void)?$/, [""]],
  [/^boolean$/, ["false", "true"]],
  [/^(?:byte|short|int|long|float|double|char)$/, ["0"]],
  [/^String$/, ["null", '""']],
];

const grammar: Grammar & { declarations: Declarations } = {
  nameFor: () => "java",
  functions: ["method_declaration", "constructor_declaration"],
  blocks: ["block", "constructor_body", "switch_block_statement_group"],
  isStatement: ({ type }) => type !== "explicit_constructor_invocation" && type !== "switch_label",
  isExempt: (fn) => fn.type === "constructor_declaration" && /^private\b/.test(fn.text),
  probe: (mark) => `new java.io.File(${JSON.stringify(mark)}).mkdir();`,
  enclose: ({ type }, probe) => (type.endsWith("statement") ? [`{ ${probe} `, " }"] : undefined),
  leave: (value) => `if (true) return ${value};`,
  neutralValues: (fn) =>
    fn.type === "constructor_declaration"
      ? []
      : (neutral.find(([type]) => type.test(fieldText(fn, "type")))?.[1] ?? ["null"]),
  declarations: {
    membersOf: (node) =>
      (/^(?:class|interface)_declaration$/.test(node.type) && node.childForFieldName("body")) || undefined,
    keyOf,
    addImports(text, before, after) {
      const [had, wanted] = [before, after].map((root) =>
        root.descendantsOfType("import_declaration").map((one) => one.text),
      );
      const added = wanted?.filter((one) => !had?.includes(one)).join(" ") ?? "";
      const at = before.descendantsOfType("package_declaration")[0]?.endIndex ?? 0;
      return text.slice(0, at) + added + text.slice(at);
    },
    stub: "",
  },
};

/** Overloads differ by their parameters' types. */
function keyOf(node: Node): string | undefined {
  const name = fieldText(node.childForFieldName("declarator") ?? node, "name");
  const types = node.childForFieldName("parameters")?.namedChildren.map((one) => fieldText(one, "type") || one.text);
  return name ? `${name}${types ? `(${types})` : ""}` : undefined;
}

export const java: Language = {
  name: "java",
  tags: ["java"],
  lineComment: "//",
  testFiles: /Tests?\.java$/,
  manifests: /^(pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.properties|libs\.versions\.toml)$/,
  pins: [
    [/^pom\.xml$/, /<dependency>\s*<groupId>[^<]*<\/groupId>\s*<artifactId>([^<]+)<\/artifactId>\s*<version>([^<]+)</g],
    [/^build\.gradle(\.kts)?$/, /["'][\w.-]+:([\w.-]+):(\d[\w.-]*)["']/g],
  ],
  checkSyntax: async () => "unknown",
  tests: { rowsInBrackets: true },
  grammar,
  oldCode: compiledOldCode(grammar),
};
