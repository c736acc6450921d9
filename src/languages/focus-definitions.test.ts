import { expect, test } from "vitest";
import { focusDefinitions } from "./focus-definitions.js";
import { mergeDefinitions } from "./merge-definitions.js";

const many = (write) => Array.from({ length: 100 }, (_, at) => write(at)).join("\n");

test("shows the imports, the named function with its comment, and what that uses", async () => {
  const parts = ['import a from "a";', "const UNITS = [1];", "/** Of n. */\nexport const size = (n) => UNITS[n];"];
  const text = [parts[0], "const other = 1;", parts[1], "function unused() {}", parts[2]].join("\n");
  expect(await focusDefinitions("m.js", text, ["size", "absent"])).toEqual({
    used: `${parts[0]}\n${parts[1]}`,
    named: parts[2],
  });
  expect(await focusDefinitions("m.js", `${text} {`, ["size"])).toBeUndefined();
});

test.each([
  ["m.py", `class A(B):\n${many((at) => `    def f${at}(self):\n        return ${at}`)}`],
  ["m.ts", `export class A extends B {\n${many((at) => `  f${at}(): number {\n    return ${at};\n  }`)}\n}`],
])("a long class in %s is cut to its named method, which can be changed and merged back", async (file, text) => {
  const { named: seen } = await focusDefinitions(file, text, ["f77"]);
  expect(seen.match(/f\d+/g)).toEqual(["f77"]);
  const merged = await mergeDefinitions(file, text, seen.replace("return 77", "return 0"), seen);
  expect(merged).toBe(text.replace("return 77", "return 0"));
});

test("a docstring is shown only for a stub, and one that was not shown is never replaced", async () => {
  const text = 'def f():\n    """Mine."""\n    return 1\n\n\ndef g():\n    """To do."""\n    pass';
  const { named } = await focusDefinitions("m.py", text, ["f", "g"]);
  expect(named.match(/""".*"""/g)).toEqual(['"""To do."""']);
  const reply = 'def f():\n    """Invented."""\n    return 2';
  expect(await mergeDefinitions("m.py", text, reply, named)).toBe(text.replace("return 1", "return 2"));
});

test("a prototype's method is found by its own name, and the list of exports is always shown", async () => {
  const [named, used] = ["A.prototype.size = function () {};", "module.exports = { B };\nexports.size = count;"];
  expect(await focusDefinitions("m.js", `${named}\n${used}`, ["size"])).toEqual({ named, used });
});
