import { expect, test } from "vitest";
import { listSources } from "./changed-code.js";

/** The lines of the added branches, from each file's text before and after. */
async function added(files: Record<string, [before: string, after: string]>): Promise<number[]> {
  const changes = Object.entries(files).map(
    ([file, [before, after]]) => ({ file, before, after, status: "modified", isLink: false }) as const,
  );
  return (await listSources(changes, new Set())).flatMap(({ branches }) => branches.map(({ line }) => line));
}

test.each([
  ["a.js", "function f(n) {\n%  return n;\n}", "  if (n > 5) return 0;\n", [2]],
  ["a.js", "function f(n) {\n%}", "  switch (n) {\n case 1: {\n g();\n }\n default:\n h();\n }\n", [4, 7]],
  ["a.js", "function f(n) {\n%}", "  try {\n g();\n } catch {\n h();\n }\n", [5]],
  ["a.py", "def f(n):\n%    return n\n", "    if n:\n        g()\n    else:\n        h()\n", [3, 5]],
  ["a.py", "def f(n):\n%    return n\n", "    n = 1 if n else 2\n", [2, 2]],
  ["a.go", "package a\nfunc f(n int) {\n%}", "\tif n > 5 {\n\t\tg()\n\t}\n", [4]],
  ["a.rs", "fn f(n: i32) {\n%}", "    match n {\n 1 => g(),\n _ => {}\n }\n", [3]],
  ["A.java", "class A { void f(int n) {\n%} }", "  if (n > 5) g();\n", [2]],
])("in %s, %j gains branches by %j", async (file, frame, code, lines) => {
  expect(await added({ [file]: [frame.replace("%", ""), frame.replace("%", code)] })).toEqual(lines);
});

const fn = (...lines: string[]): string => ["function f(n) {", ...lines, "return n;", "}"].join("\n");
const guard = "if (n > 5) throw new Error('big');";

test.each([
  ["laid out anew", fn("if (n > 5) {", "throw new Error(", '"big",', ");", "}")],
  ["renamed", fn("if (size > 5) throw new RangeError('big');")],
  ["reworded", fn("if (!(n <= 5)) fail(n, 5);")],
  ["put in a loop", fn("for (const one of n) {", `  ${guard}`, "}")],
])("a branch that was %s is not added", async (_, after) => {
  expect(await added({ "a.js": [fn(guard), after] })).toEqual([]);
});

test("a branch that moved to another file is not added, and the one beside it is", async () => {
  expect(await added({ "a.js": [fn(guard), fn()], "b.js": ["", fn(guard, "if (n < 0) return 0;")] })).toEqual([3]);
});
