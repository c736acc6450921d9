import { compiledOldCode } from "./declare-compiled.js";
import { type Declarations, fieldText, type Grammar, type Node } from "./grammar.js";
import type { Language } from "./language.js";
import { textFrom } from "./symbols.js";
import { parseWith } from "./syntax.js";

const parseRust = parseWith(
  "rustfmt",
  ["--edition", "2021", "--color", "never"],
  /^error(?:\[E\d+\])?: (?<message>.+)\n +--> <stdin>:(?<line>\d+):(?<column>\d+)/m,
);

const grammar: Grammar & { declarations: Declarations } = {
  nameFor: () => "rust",
  functions: ["function_item"],
  blocks: ["block"],
  isStatement: (node) =>
    !/item|declaration$|label/.test(node.type.replace("let_declaration", "")) && attributesOf(node) === "",
  isExempt: (fn) => /^[^(]*\bconst\b/.test(fn.text) || isConditional(fn),
  // The crate may do without std.
  probe: (mark) => `{ extern crate std as specproof; let _ = specproof::fs::create_dir(${JSON.stringify(mark)}); };`,
  enclose: (_node, probe) => [`{ ${probe} `, " }"],
  leave: (value) => `if true { return ${value}; }`,
  neutralValues(fn) {
    const zero = zeroOf(fieldText(fn, "return_type"));
    return zero === undefined ? [] : zero === "false" ? [zero, "true"] : [zero];
  },
  declarations: {
    membersOf: (node) => (/^(?:impl|mod|trait)_item$/.test(node.type) && node.childForFieldName("body")) || undefined,
    keyOf(node) {
      if (/comment|attribute|^use_/.test(node.type)) return undefined;
      return `${node.type} ${fieldText(node, "name") || `${fieldText(node, "trait")} for ${fieldText(node, "type")}`}`;
    },
    addImports(text, before, after) {
      const uses = (root: Node) => root.namedChildren.filter(({ type }) => type === "use_declaration");
      const oldUses = uses(before);
      const namesOf = (one: Node): string[] => one.text.match(/\w+(?=\s*[,;}])/g) ?? [];
      const had = new Set(oldUses.flatMap(namesOf));
      const added = uses(after).flatMap((one) => {
        const fresh = namesOf(one).filter((name) => !had.has(name));
        if (fresh.length === 0 || attributesOf(one) !== "") return [];
        // A name may be imported only once.
        return one.text.replace(/\b(\w+)\s*(?:,|(?=\}))/g, (entry, name: string) => (had.has(name) ? "" : entry));
      });
      return [text, ...added.map((one) => `#[allow(unused_imports)] ${one}`)].join("\n");
    },
    stub: "if true { unimplemented!(); }",
  },
};

function attributesOf({ previousNamedSibling: above }: Node): string {
  return above && /attribute_item|comment/.test(above.type)
    ? (above.type.includes("comment") ? "" : above.text) + attributesOf(above)
    : "";
}

/** A test, or code for another platform or feature. */
function isConditional(node: Node | null): boolean {
  return node !== null && (/#\[(?:cfg\(|(?:\w+::)?test\b)/.test(attributesOf(node)) || isConditional(node.parent));
}

function zeroOf(type: string): string | undefined {
  const zeros: [RegExp, string][] = [
    [/^$/, ""],
    [/^\(\)$/, "()"],
    [/^bool$/, "false"],
    [/^[iu](?:\d+|size)$/, "0"],
    [/^f\d+$/, "0.0"],
    [/^&(?:'\w+ )?str$/, '""'],
    [/^Option</, "None"],
    [/^(?:String$|Vec<)/, "Default::default()"],
  ];
  const inner = /^(?:\w+::)*Result(?:<(\(\)|[^,<>]+(?:<[^,]*>)?)[,>]|$)/.exec(type);
  const value = inner && zeroOf(inner[1] ?? "()");
  return value ? `Ok(${value})` : zeros.find(([pattern]) => pattern.test(type))?.[1];
}

export const rust: Language = {
  name: "rust",
  tags: ["rs", "rust"],
  lineComment: "//",
  testFiles: /(^|_)tests?\.rs$/,
  manifests: /^Cargo\.(toml|lock)$/,
  pins: [
    [/^Cargo\.lock$/, /^name = "([^"\n]+)"\r?\nversion = "([^"\n]+)"\r?\nsource/gm],
    [/^Cargo\.toml$/, /^(?!version|edition|rust-version|resolver)([\w-]+) = (?:\{ ?version = )?"([\^~=]?\d[^"\n]*)"/gm],
  ],
  checkSyntax: parseRust,
  async formatter({ paths }, changed) {
    const files = changed.filter((file) => file.endsWith(".rs"));
    // Only Cargo knows each crate's edition.
    return paths.includes("Cargo.toml") ? { command: "cargo fmt --all", files, whole: true } : undefined;
  },
  tests: { inline: inlineTests, inlineIsUsual: true },
  grammar,
  oldCode: compiledOldCode(grammar),
};

/** The examples in doc comments, and the test modules. */
function inlineTests(text: string): string[] {
  const comments = text.split("\n").flatMap((line) => /^\s*\/\/[/!](.*)/.exec(line)?.[1] ?? []);
  const examples = comments.join("\n").split("```");
  const tests = textFrom(text, /#\[(?:cfg\(test\)\]\s*mod \w+\s*\{|(?:\w+::)?test\b)/).replace(
    /^[ \t]*use [^;\n]*;/gm,
    "",
  );
  return [...examples.filter((_, index) => index % 2 === 1), ...tests.split(/(?=#\[(?:\w+::)?test\b)/)];
}
