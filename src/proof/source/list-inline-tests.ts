const squeeze = (text: string): string => text.replace(/\s+/g, "").replace(/,(?=[)\]}])/g, "");

/** The tests that live in a source file, each without its layout: Rust's test modules, doctests, Vitest's in-source. */
export function listInlineTests(file: string, text = ""): string[] {
  return piecesOf(file, text.replaceAll("\r", ""))
    .map((piece) => trimBraces(squeeze(piece)))
    .filter(Boolean);
}

function piecesOf(file: string, text: string): string[] {
  if (file.endsWith(".rs")) {
    const comments = text.split("\n").flatMap((line) => /^\s*\/\/[/!](.*)/.exec(line)?.[1] ?? []);
    const examples = comments.join("\n").split("```");
    const tests = from(text, /#\[(?:cfg\(test\)\]\s*mod \w+\s*\{|(?:\w+::)?test\b)/).replace(
      /^[ \t]*use [^;\n]*;/gm,
      "",
    );
    return [...examples.filter((_, index) => index % 2 === 1), ...tests.split(/(?=#\[(?:\w+::)?test\b)/)];
  }
  if (/\.(py|rst|md|txt)$/.test(file)) return text.match(/^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>> |"""|'''|$)).*)*/gm) ?? [];
  return from(text, /import\.meta\.vitest/).split(/^(?=[ \t]*(?:test|it)\b)/m);
}

function from(text: string, marker: RegExp): string {
  const start = text.search(marker);
  return start < 0 ? "" : text.slice(start);
}

/** The last test of a module also holds the module's closing brace, until another test is added after it. */
function trimBraces(text: string): string {
  let end = text.length;
  while (text[end - 1] === "}") end--;
  return text.slice(0, end);
}
