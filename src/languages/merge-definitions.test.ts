import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeDefinitions } from "./merge-definitions.js";

const python =
  '"""Shapes."""\nimport math\n\n\n@cache\ndef area(r):\n    """Of a disc."""\n    pass\n\n\nclass Box:\n    def a(self):\n        return 1\n\n    def b(self):\n        return 2';
const script =
  'import { a } from "./a.js";\n\n/** One. */\nexport function one() {\n  return 0;\n}\n\nexport const two = () => 2;';

test.each([
  [
    "a function keeps its decorator and docstring",
    "def area(r):\n  return r",
    ['    """Of a disc."""\n    pass', '  """Of a disc."""\n  return r'],
  ],
  ["a loose method finds its class", "def b(self):\n    return 3", ["return 2", "return 3"]],
  [
    "part of a class keeps the rest",
    "class Box:\n    def c(self):\n        return 3",
    ["return 2", "return 2\n\n    def c(self):\n        return 3"],
  ],
  [
    "examples and their variables go",
    "def b(self):\n    return 3\nr = 4\nout = area(r)\nprint(out)",
    ["return 2", "return 3"],
  ],
  ["an import joins the others", "import re\ndef b(self):\n    return 2 ", ["import math", "import math\nimport re"]],
])("Python: %s", async (_, code, [was, is]) => {
  expect(await mergeDefinitions("m.py", python, code)).toBe(python.replace(was, is));
});

test.each([
  ["a function stays exported", "function one() {\n  return 1;\n}\nconsole.log(one());", ["return 0", "return 1"]],
  [
    "a helper goes before its user",
    "const n = 1;\nexport function one() {\n  return 0 ;\n}",
    [
      "/** One. */\nexport function one() {\n  return 0",
      "const n = 1;\n\n/** One. */\nexport function one() {\n  return 0 ",
    ],
  ],
  [
    "a wider import replaces the old one",
    'import { a, b } from "./a.js";\nconst two = () => 2;',
    ["{ a }", "{ a, b }"],
  ],
])("JavaScript: %s", async (_, code, [was, is]) => {
  expect(await mergeDefinitions("m.js", script, code)).toBe(script.replace(was, is));
});

test.each([
  "app.use(one);\nfunction one() {}",
  "function one() {",
  "export default function one() {}",
  "function add() {}\nfunction one() {}\nadd(one);",
  "function one() {}\nfunction one() {}",
])("has no place for %j", async (code) => {
  expect(await mergeDefinitions("m.js", script, code)).toBeUndefined();
});

test.each([
  ["m.js", "function a() {}\nmodule.exports = { a };", "function c() {}\nmodule.exports = { c };"],
  ["m.js", "const A = 1, B = 2;", "const A = 3;"],
  ["m.js", "class A {\n  get v() {}\n  set v(n) {}\n}", "class A {\n  get v() { return 1; }\n}"],
  ["m.py", "data = load()\ndef f(x): pass", "def f(x):\n    return x\ndata = [1]\nprint(f(data))"],
  ["m.py", python, "def c(self):\n    return 3"],
])("loses nothing of %s %j to a guess", async (file, current, code) => {
  expect(await mergeDefinitions(file, current, code)).toBeUndefined();
});

test.each([
  ["a decorator", "@a\n@b\ndef f():\n    return 1", "@a\ndef f():\n    return 2"],
  [
    "its examples",
    'def f():\n    """f() is 2."""\n    return 1',
    'def f():\n    """Two."""\n    return 2\nresult = f()',
  ],
  [
    "the margin of its docstring",
    'class A:\n    def f(self):\n        """One.\n\n        More.\n        """\n        return 1',
    "def f(self):\n    return 2",
  ],
])("a function keeps %s", async (_, current, code) => {
  expect(await mergeDefinitions("m.py", current, code)).toBe(current.replace("return 1", "return 2"));
});

test.each([
  ["an exported function's strings", "m.js", "export function f() {\n  return `1\n        all`;\n}"],
  ["a decorator's arguments", "m.py", "@cache(size=1)\ndef f():\n    pass"],
  ["a function named like a test", "m.py", "def test_link():\n    return 1"],
  ["a function that takes self", "m.py", "def key(self):\n    return 1"],
  ["a setter", "m.py", "class A:\n    @property\n    def v(self): pass\n    @v.setter\n    def v(self, n): return 1"],
  ["an overloaded function", "m.ts", "export function f(): void;\nexport function f() {\n  return 1;\n}"],
])("an edit to %s is merged as it is", async (_, file, current) => {
  const code = current.replace("1", "2");
  expect(await mergeDefinitions(file, current, code)).toBe(code);
});

test("a helper goes after a trailing comment, and a second import beside the first", async () => {
  const current = 'import { a } from "x";\nconst N = 1; // most\nfunction f() {}';
  expect(
    await mergeDefinitions("m.js", current, 'import { b } from "x";\nfunction h() {}\nfunction f() { h(); }'),
  ).toBe(
    'import { a } from "x";\nimport { b } from "x";\nconst N = 1; // most\nfunction h() {}\n\nfunction f() { h(); }',
  );
});

test("a constant that only a default value uses is no example's variable", async () => {
  const code = "MOST = 9\n\n\ndef f(n=MOST):\n    return n";
  expect(await mergeDefinitions("m.py", "def f(): pass", `${code}\nprint(f())`)).toBe(code);
});

test("a class keeps its base and its fields", async () => {
  const current = "class A extends B {\n  #n = 0;\n  f() {\n    return 1;\n  }\n}";
  const code = "class A {\n  f() {\n    return 2;\n  }\n}";
  expect(await mergeDefinitions("m.js", current, code)).toBe(current.replace("return 1", "return 2"));
});

test("whatever the definitions, each name ends up once, with its newest body", async () => {
  const names = fc.uniqueArray(fc.constantFrom(..."abcdef"), { minLength: 1 });
  const write = (some, value) => some.map((name) => `def ${name}():\n    return ${value}\n`).join("\n");
  const holds = async (old, fresh) => {
    const merged = await mergeDefinitions("m.py", write(old, 1), write(fresh, 2));
    const found = [...merged.matchAll(/^def (\w)\(\):\n {4}return (\d)$/gm)].map(([, name, value]) => name + value);
    const wanted = [...new Set([...old, ...fresh])].map((name) => name + (fresh.includes(name) ? 2 : 1));
    expect(found.sort()).toEqual(wanted.sort());
  };
  await fc.assert(fc.asyncProperty(names, names, holds), { seed: 7, numRuns: 60 });
});
