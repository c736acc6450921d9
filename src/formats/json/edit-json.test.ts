import fc from "fast-check";
import { expect, test } from "vitest";
import { editJson } from "./edit-json.js";
import { parseJson } from "./parse-json.js";

test.each([
  ["a BOM and comments", '\uFEFF{ "a" : 1 /* x */ }', ["a"], 2, '\uFEFF{ "a" : 2 /* x */ }'],
  ["a compact line", '{"a":1}', ["b"], { c: [1, 2] }, '{"a":1,"b":{"c":[1,2]}}'],
  ["a spaced line", '{"a": 1}', ["b"], { c: [1, 2] }, '{"a": 1, "b": {"c": [1, 2]}}'],
  ["tabs and CRLF", '{\r\n\t"a": 1\r\n}', ["b", -1], 2, '{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'],
  ["a comment beside its value", '{\n  "a": 1 // one\n}', ["b"], 2, '{\n  "a": 1, // one\n  "b": 2\n}'],
  ["a trailing comma", "[\n  1, // one\n]", [-1], 2, "[\n  1, // one\n  2,\n]"],
  ["a short list", '{\n  "a": [1]\n}', ["a", -1], 2, '{\n  "a": [1, 2]\n}'],
  ["one item a line", '[\n  {"a": 1}\n]', [-1], { a: 2 }, '[\n  {"a": 1},\n  {"a": 2}\n]'],
  ["indentation in an empty list", '{\n    "a": []\n}', ["a", -1], 1, '{\n    "a": [\n        1\n    ]\n}'],
  ["the line above a removal", '{\n  "a": 1, // one\n  "b": 2\n}', ["b"], undefined, '{\n  "a": 1 // one\n}'],
  ["a line after a removal", '{"a": 1, "b": 2}', ["a"], undefined, '{"b": 2}'],
  ["the key that counts", '{"a": 1, "a": 2}', ["a"], 3, '{"a": 1, "a": 3}'],
  [
    "a long number",
    '{"n": 1.000000000000000000001, "a": null}',
    ["a", -1],
    1,
    '{"n": 1.000000000000000000001, "a": [1]}',
  ],
])("an edit keeps %s", (_, text, path, value, expected) => {
  expect(editJson(text, [{ path, value }])).toBe(expected);
});

test("text that is not JSON is never edited", () => {
  expect(() => editJson('{"a": ', [{ path: ["a"], value: 1 }])).toThrow(/not JSON/);
});

test("in any layout, edits give the edited value and keep every comment", () => {
  const key = fc.constantFrom("a", "b", "c");
  const value = fc.oneof(fc.integer(), fc.array(fc.nat(), { maxLength: 2 }), fc.dictionary(key, fc.boolean()));
  const gaps = fc.infiniteStream(fc.constantFrom("", "", " ", "\n", "\r\n\t", "/*#*/", " //#\n"));
  const edits = fc.array(fc.tuple(key, fc.option(fc.nat(), { nil: undefined, freq: 2 })), { maxLength: 3 });
  fc.assert(
    fc.property(fc.dictionary(key, value), gaps, edits, fc.boolean(), (document, stream, changes, trailing) => {
      const gap = () => stream.next().value;
      const entries = Object.entries(document).map(
        ([name, held]) => `${gap()}"${name}":${JSON.stringify(held)}${gap()}`,
      );
      const text = `{${entries.join(",")}${trailing && entries.length ? "," : ""}${gap()}}`;
      const edited = editJson(
        text,
        changes.map(([name, given]) => ({ path: [name], value: given })),
      );
      expect(parseJson(edited, "a.json").value).toEqual({ ...document, ...Object.fromEntries(changes) });
      expect(edited.split("#")).toHaveLength(text.split("#").length);
    }),
    { seed: 12, numRuns: 500 },
  );
});
