import fc from "fast-check";
import { expect, test } from "vitest";
import { detectLoop, loopLimits } from "./record-reply.js";

const runs = { seed: 4, numRuns: 30 };
const judge = (text, prompt = "") => detectLoop(prompt, loopLimits.text)(text);
const fill = (unit, length) => unit.repeat(Math.ceil(length / unit.length));
const passage = fc.string({ minLength: 1, maxLength: 3000, size: "max", unit: "grapheme-ascii" });

test("any passage that repeats without end is caught, however the text is cut", () => {
  fc.assert(
    fc.property(fc.string(), passage, fc.integer({ min: 1, max: 999 }), (lead, unit, size) => {
      const text = lead + fill(unit, 70_000);
      const feed = detectLoop("", loopLimits.text);
      let loop: unknown;
      for (let at = 0; at < text.length && !loop; at += size) loop = feed(text.slice(at, at + size));
      expect(loop).toBeDefined();
      expect(loop).toEqual(judge(text));
    }),
    runs,
  );
});

test("rows that differ are never a loop", () => {
  fc.assert(
    fc.property(fc.string(), (row) => !judge(Array.from({ length: 5000 }, (_, id) => `${row}${id}\n`).join(""))),
    runs,
  );
});

test("a faithful copy of a repetitive target is no loop, but a copy that never ends is", () => {
  fc.assert(
    fc.property(passage, (unit) => {
      const target = fill(unit, 70_000);
      expect(judge(target, `Edit this:\n${target}`)).toBeUndefined();
      expect(judge(target.repeat(4), target)).toBeDefined();
    }),
    { ...runs, numRuns: 10 },
  );
});

test("a grid of zeros and a fixture of equal lines pass", () => {
  expect(judge(`[${"0, ".repeat(128)}],\n`.repeat(128))).toBeUndefined();
  expect(judge('{ "status": "ok" },\n'.repeat(500))).toBeUndefined();
});

test("under the limit for schemas, a loop is caught within a few hundred tokens", () => {
  const stuck = `{"exports": ["${fill("import division; ", 1300)}`;
  expect([detectLoop("", loopLimits.schema)(stuck)?.period, judge(stuck)]).toEqual([17, undefined]);
});
