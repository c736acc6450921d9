import { expect, test } from "vitest";
import { misses, rankCandidates, remarkOnAgreement } from "./rank-candidates.js";

const giving = (output, ...results) => ({
  output,
  answers: results.map((result, at) => ({ call: `f(${at})`, result })),
});

test("a candidate that throws on every further input comes last, and confirms nothing", () => {
  const candidates = [giving("throws", undefined, undefined), giving("answers", "1", "2")];
  expect(rankCandidates(candidates).map(({ output }) => output)).toEqual(["answers", "throws"]);
  const step = { file: "m.py", output: "answers", repairs: [], comparison: { candidates, chosen: "answers" } };
  expect(remarkOnAgreement([step])).toMatchObject([{ status: "WARN" }]);
});

test.each([
  ["0.333333333", "0.33", 0],
  ["0.343333333", "0.33", 1],
  ["0.54", "0.5", 1],
  [undefined, "0.33", 1],
])("%s against the example %s is %i misses", (result, stated, count) => {
  expect(misses([{ call: "f(1)", result, stated }])).toHaveLength(count);
});
