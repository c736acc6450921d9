import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseYaml } from "./parse-yaml.js";

test("a path is located at its key or item, else at its nearest parent", () => {
  const { locate } = parseYaml("\uFEFFa: 1\r\nsteps:\r\n  - id: x\r\n  - id: y\r\n", "m.yaml");
  expect(locate(["a"])).toEqual({ file: "m.yaml", line: 1, column: 1 });
  expect(locate(["steps", 1, "id"])).toMatchObject({ line: 4, column: 5 });
  expect(locate(["steps", 7, "id"])).toMatchObject({ line: 2 });
});

test.each([
  ["a:\n\tb: 1\n", 2, /spaces/],
  ["```yaml\na: 1\n```\n", 1, /```/],
  ["a: 1\rb:\u00A02\rc: 3\r", 2, /spaces again/],
  ["a: 1\na: 2\n", 2, /keep one/],
  ["a: echo b: c\n", 1, /quotes/],
  ["a: 1\n---\nb: 2\n", 2, /---/],
])("%j is refused with its line and a fix", (text, line, fix) => {
  expect(parseYaml(text, "m.yaml")).toMatchObject({
    value: undefined,
    diagnostics: [{ code: "invalid_yaml", line, fix: expect.stringMatching(fix) }],
  });
});

test("runaway aliases, nesting and size are refused", () => {
  const levels = Array.from({ length: 20 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  for (const text of [`a0: &a0 x\n${levels.join("\n")}`, "[".repeat(20_000), "# note\n".repeat(50_000)]) {
    expect(parseYaml(text, "m.yaml").value).toBeUndefined();
  }
});

test("what was written is read back", () => {
  const data = fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.oneof(fc.string(), fc.array(fc.integer())));
  fc.assert(
    fc.property(data, (value) => void expect(parseYaml(stringify(value), "m.yaml").value).toEqual(value)),
    { seed: 1, numRuns: 40 },
  );
});

test("any text gives a value or an error, never both", () => {
  const piece = fc.constantFrom("a", ": ", "\n", "  ", "- ", "[", "}", "&x ", "*x", '"', "<<: ", "!t ", "? ", "\t");
  fc.assert(
    fc.property(fc.string({ unit: piece }), (text) => {
      const { value, diagnostics } = parseYaml(text, "m.yaml");
      expect(diagnostics.length > 0).toBe(value === undefined);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("nesting past the parser's reach is named as such", () => {
  const { diagnostics } = parseYaml(`${"[".repeat(20_000)}${"]".repeat(20_000)}`, "deep.yaml");
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining("nested far too deeply") }]);
});
