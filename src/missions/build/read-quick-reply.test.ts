import fc from "fast-check";
import { expect, test } from "vitest";
import { readQuickReply } from "./read-quick-reply.js";

const examples = [
  { call: "fee(3)", outcome: "6" },
  { call: "`fee(-1)`", outcome: "Throws a RangeError" },
];
const sound = { title: "Late fee", file: "./src/fee.js", function: "fee(days)", does: "Charges two a day", examples };
const read = (more) => readQuickReply(JSON.stringify({ ...sound, ...more }), "charge for late books");

test("examples become criteria, and a question counts only when the request is called unclear", () => {
  expect(read({ clear: true, question: "Anything else?" })).toEqual({
    title: "Late fee",
    summary: "`fee(days)` in `src/fee.js`: Charges two a day.",
    criteria: ["When `fee(3)` is called, then it returns 6.", "When `fee(-1)` is called, then it throws a RangeError."],
    questions: [],
  });
});

test.each([
  [{ file: "../fee.js" }, "inside the project"],
  [{ file: "test/fee.test.js" }, "is a test"],
  [{ title: " " }, "must not be empty"],
  [{ function: "countVowels(word)" }, "not the sample"],
  [{ function: "charge(days)" }, "must call charge"],
  [{ examples: [examples[0], examples[0]] }, "different values"],
  [{ examples: [examples[0], { call: "fee(days)", outcome: "6" }] }, "real values"],
])("%j is sent back", (more, problem) => {
  expect(read(more).problems.join()).toContain(problem);
});

test("any value in any field gives criteria or a problem", () => {
  const property = fc.property(fc.constantFrom(...Object.keys(sound)), fc.jsonValue(), (key, value) => {
    const { problems, criteria } = read({ [key]: value });
    expect((problems ?? criteria).length).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
