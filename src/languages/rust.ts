import type { Language } from "./language.js";
import { textFrom } from "./symbols.js";
import { parseWith } from "./syntax.js";

const parseRust = parseWith(
  "rustfmt",
  ["--edition", "2021", "--color", "never"],
  /^error(?:\[E\d+\])?: (?<message>.+)\n +--> <stdin>:(?<line>\d+):(?<column>\d+)/m,
);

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
