import fc from "fast-check";
import { expect, test } from "vitest";
import { maxDepth, parseJson } from "./parse-json.js";

const seeded = { seed: 11, numRuns: 300 };
const read = (text) => parseJson(text, "a.json");

test("any document reads the same with a BOM, CRLF and a comment", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value, null, 2);
      for (const saved of [text, `\uFEFF// note\r\n${text.replaceAll("\n", "\r\n")}`]) {
        expect(JSON.stringify(read(saved).value)).toBe(JSON.stringify(value));
        expect(read(saved).diagnostics).toEqual([]);
      }
    }),
    seeded,
  );
});

test("any text gives a value or a located error with a fix, never both", () => {
  const text = fc.string({ unit: fc.constantFrom(...'{}[]",:\\/*\n 1a') });
  fc.assert(
    fc.property(text, (given) => {
      const { value, diagnostics } = read(given);
      const errors = diagnostics.filter(({ severity, line, fix }) => severity === "error" && line && fix);
      expect(errors).toHaveLength(value === undefined ? 1 : 0);
    }),
    seeded,
  );
});

test.each([
  ["", /empty/],
  ['{"a": [1,', /ends before/],
  ['{"a": 1 "b": 2}', /comma/],
  ["{“a”: 1}", /curly/],
  ["{'a': 1}", /single/],
  ["```json\n{}\n```", /fence/],
  ['{\n<<<<<<< HEAD\n"a": 1}', /merge/],
  ['{"a":\u00a01}', /no-break/],
  ['{"a": "C:\\src"}', /backslash/],
  ["{} {}", /more text/],
])("names what is wrong with %j", (text, cause) => {
  expect(read(text).diagnostics[0].message).toMatch(cause);
});

test("a repeated key is named with both of its lines, however it is spelt", () => {
  expect(read('{"x": "\\\\", "a": "\\":",\n"\\u0061": 2}').diagnostics).toMatchObject([
    { code: "duplicate_key", line: 2, column: 1, message: 'the key "a" is already on line 1' },
  ]);
});

test("nesting is read up to the limit, and refused past it whether or not it closes", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect(read(nested(maxDepth)).diagnostics).toEqual([]);
  for (const text of [nested(maxDepth + 1), nested(50_000), '{"a":'.repeat(50_000)]) {
    expect(read(text).diagnostics).toMatchObject([{ code: "too_deep" }]);
  }
});

test("a missing value is located at what would hold it", () => {
  const { locate } = read('\uFEFF{"a": [\r\n  1,\r\n  {"b": 2},\r\n]}');
  expect(locate(["a", 1, "b"])).toEqual({ file: "a.json", line: 3, column: 9 });
  expect(locate(["a", 1, "gone"])).toEqual({ file: "a.json", line: 3, column: 3 });
});
