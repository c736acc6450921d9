import fc from "fast-check";
import { expect, test } from "vitest";
import { findExamples } from "./find-examples.js";

test.each([
  [">>> f(1)\r\n    [1, (2, 3)]", "[1, (2, 3)]"],
  [">>> maths.f(1) == -0.5", "-0.5"],
  ['* f(1) ==> "a, b)"', '"a, b)"'],
  ["f(1) ➞ None  # nothing", "None"],
  [" * f(1); // => { a: 1 }", "{ a: 1 }"],
  ["f(1) // 2", "2"],
  ["`f(1)` should return `'x'`, and throws otherwise.", "'x'"],
  ["So f(1) is 3.", "3"],
  ["f(1) is 3 times as much", undefined],
  ["f(1) == 2 * n", undefined],
  ["f(1) returns 1, 2", undefined],
  ["f(1) == 'a'.upper()", undefined],
  ["2 * f(1) == 4", undefined],
  [">>> print(f(1))\n2", undefined],
  [">>> f(1)\n[1,\n 2]", undefined],
  [">>> f(1)\nTraceback (most recent call last):", undefined],
  ["f(1)\n2", undefined],
  ["f(1) == 0.33...", undefined],
  ["f(1) returns 5, but it should return 4.", undefined],
  ["`f(1)` returns 2. It should return 3.", undefined],
  ["Actual: f(1) -> 2", undefined],
  ["f(1) returns 2, not 3", undefined],
  ["Currently f(1) returns 5.", undefined],
  ["Fix the bug: f(1) must return 4.", "4"],
  [">>> set_rate(2)\n>>> f(1)\n2", undefined],
  [">>> import maths\n>>> maths.f(1)\n2", "2"],
])("%j states %j", (prose, stated) => {
  expect(findExamples(prose, ["f"])).toEqual([{ call: "f(1)", stated }]);
});

test("another function's example, or an unfinished call, is none", () => {
  expect(findExamples("half(1) == 2, my_f(1) == 2, f(1", ["f"])).toEqual([]);
});

test("any JSON values are read back as they were written", () => {
  const value = fc.jsonValue({ maxDepth: 2 }).map((one) => JSON.stringify(one));
  const usable = value.filter((one) => one.length < 300 && !/f\(|\de/.test(one));
  const property = fc.property(usable, usable, fc.constantFrom("==", "->", "returns"), (given, stated, arrow) => {
    expect(findExamples(`f(${given}) ${arrow} ${stated}`, ["f"])).toEqual([{ call: `f(${given})`, stated }]);
  });
  fc.assert(property, { seed: 1 });
});
