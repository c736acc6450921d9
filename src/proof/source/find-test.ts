const opensTest = /\b(?:test|it|def|func|fn)\b/;
const indentOf = (line: string): number => line.length - line.trimStart().length;

/** Where a test is written, and its text as far as the indentation shows. A computed name is not found. */
export function findTest(source: string, name: string): { line: number; text: string } | undefined {
  const lines = source.split("\n");
  const spellings = [`"${name}"`, `'${name}'`, `\`${name}\``, ` ${name.split("[")[0]}(`];
  const first = lines.findIndex((line) => opensTest.test(line) && spellings.some((spelt) => line.includes(spelt)));
  if (first < 0) return undefined;
  const indent = indentOf(lines[first] ?? "");
  const next = lines.findIndex((line, index) => index > first && indentOf(line) <= indent && opensTest.test(line));
  return { line: first + 1, text: lines.slice(first, next < 0 ? undefined : next).join("\n") };
}
