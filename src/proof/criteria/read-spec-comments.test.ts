import { expect, test } from "vitest";
import { findSpecComments } from "./read-spec-comments.js";

test.each([
  [
    "a.test.ts",
    'describe("cart é", () => {\n  // spec: X1\n  // why\n\n  it.each([1])("sums %i", () => {});\n});',
    ["cart é", "sums %i"],
  ],
  ["a.test.js", '/**\n * spec: X1\n */\ndescribe("cart", () => { it("sums", () => {}); });', ["cart"]],
  ["a.test.js", '/* spec: X1 */\r\nfor (const n of [1]) test("row " + n, () => {});', ["row $".concat("{}")]],
  [
    "test_a.py",
    "class TestA:\n    # spec: X1\n    @mark(\n        [1],\n    )\n    def test_a(self):\n        pass\n",
    ["TestA", "test_a"],
  ],
  ["test_a.py", "def test_z():\n    pass\n\n@slow\n# spec: X1\nasync def test_a():\n    pass\n", ["test_a"]],
  ["a_test.go", "// spec: X1\nfunc TestA(t *testing.T) {}", ["TestA"]],
  ["a_test.go", 'func TestA(t *testing.T) {\n\t// spec: X1\n\tt.Run("no items", nil)\n}', ["no items"]],
  ["lib.rs", '/// spec: X1\n#[test]\n#[should_panic(\n  expected = "x"\n)]\nfn adds() {}', ["adds"]],
])("in %s, a comment finds its test: %j", (file, source, titles) => {
  expect(findSpecComments(file, source)).toEqual([{ text: "X1", titles }]);
});

test.each([
  ["a.test.js", '// spec: X1\nconst a = 1;\ntest("a", () => {});'],
  ["a.test.js", 'const text = `\n// spec: X1\ntest("a", () => {});`;'],
  ["test_a.py", "def test_a():\n    # spec: X1\n    pass\n"],
  ["a_test.go", "// spec: X1\nvar a = 1\nfunc TestA(t *testing.T) {}"],
])("in %s, a comment above no test links none: %j", (file, source) => {
  expect(findSpecComments(file, source)).toEqual([]);
});
