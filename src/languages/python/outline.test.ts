import fc from "fast-check";
import { expect, test } from "vitest";
import { outlinePython } from "./outline.js";

const heads = (blocks) => blocks.map(({ head, body }) => (body.length > 0 ? [head, heads(body)] : head));

test("strings, comments, brackets and continuations do not start statements", () => {
  const text = '\uFEFFA = """\ndef no():\n"""\r\n@cache\r\ndef f(\n  x, # (\n):\r\n\treturn \\\n1\n# done\n';
  const blocks = outlinePython(text);
  expect(heads(blocks)).toEqual(['A = """\ndef no():\n"""', ["def f(\n  x, \n):", ["return  1"]]]);
  expect(text.slice(blocks[1].start, blocks[1].end)).toMatch(/^@cache.*1$/s);
});

test("any text gives statements that lie in order within it", () => {
  const piece = fc.constantFrom("def f():", "\n", "\r\n", " ", "\t", '"', "'''", "\\", "#", "(", ")", "@a", "x");
  const property = fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
    const text = pieces.join("");
    const offsets = [0, ...outlinePython(text).flatMap(({ start, end }) => [start, end]), text.length];
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
