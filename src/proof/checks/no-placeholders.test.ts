import { expect, test } from "vitest";
import { findPlaceholders } from "./no-placeholders.js";

const kinds = (file, after, before?) =>
  findPlaceholders([{ file, after, before, status: "modified", isLink: false }]).map(({ mayBeMeant }) =>
    mayBeMeant ? "doubtful" : "certain",
  );

test.each([
  ["a.js", 'export function a() { throw new Error("Not implemented yet"); }', ["certain"]],
  ["a.ts", 'function a() {\n  throw new Error(\n    "TODO: a",\n  );\n}', ["certain"]],
  ["a.js", "// ... rest of the file unchanged", ["certain"]],
  ["a.py", "def a():\n    # Your code here\n    pass", ["certain"]],
  ["a.py", "def a():\n    raise NotImplementedError", ["certain"]],
  ["a.rs", "fn a() {\n    todo!()\n}", ["certain"]],
  ["a.go", 'func A() {\n\tpanic("not implemented")\n}', ["certain"]],
  ["a.py", "class Shape:\n    def area(self):\n        raise NotImplementedError", ["doubtful"]],
  ["a.js", 'if (mode === "x") throw new Error("x is not implemented");', ["doubtful"]],
  ["a.js", 'const labels = ["Not Implemented", "throw TODO"];', []],
  ["a.js", 'throw new HttpError(501, "Not Implemented");', []],
  ["a.js", 'throw new Error("Todo not found");', []],
  ["a.js", "// The rest of the code relies on this order.", []],
  ["a.py", "def __eq__(self, other):\n    return NotImplemented", []],
  ["test/a.js", 'throw new Error("not implemented");', []],
  ["README.md", "// ... existing code", []],
])("in %s, %j gives %j", (file, text, expected) => {
  expect(kinds(file, text)).toEqual(expected);
});

test("a stub that the base already had is not the change's", () => {
  const stub = 'throw new Error("not implemented");\n';
  expect(kinds("a.js", `// A.\n${stub}`, stub)).toEqual([]);
  expect(kinds("a.js", stub + stub, stub)).toEqual(["certain"]);
});
