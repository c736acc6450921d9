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

const change = { title: "Round fees down.", summary: "`fee` in src/fee.js rounds down" };
const readChange = (more) => readQuickReply(JSON.stringify({ ...change, ...more }), "fees have fractions");

test("any change is read, with a mark on each criterion that no new test proves", () => {
  const criteria = [
    { text: "`library.charge({ days: 1.5 })` gives 2", check: "test" },
    { text: "`fee(3)` still gives 6", check: "unchanged" },
    { text: "Its result is typed as a number", check: "typecheck" },
    { text: "The README mentions rounding", check: "test" },
    "All existing tests still pass",
  ];
  expect(readChange({ criteria })).toMatchObject({
    title: "Round fees down",
    criteria: [
      "`library.charge({ days: 1.5 })` gives 2.",
      "`fee(3)` still gives 6. (preserves behaviour)",
      "Its result is typed as a number. (verify: typecheck)",
      "The README mentions rounding. (verify: manual)",
      "All existing tests still pass. (verify: suite)",
    ],
  });
});

test("a refactor with nothing to test is held to the existing tests", () => {
  expect(
    readChange({ refactor: true, criteria: [{ text: "Both share one table", check: "manual" }] }).criteria,
  ).toEqual([
    "Both share one table. (verify: manual)",
    "The existing tests keep passing. (verify: suite) (preserves behaviour)",
  ]);
});

test.each([
  [{ title: "Round ".repeat(20), criteria: ["`fee(1.5)` is 2"] }, "whole phrase"],
  [{ criteria: [] }, "at least one"],
  [{ criteria: ["It works correctly"] }, "what can be observed"],
  [{ criteria: [{ text: "`fee(1.5)` is 2", check: "vibes" }] }, "criteria.0.check"],
])("the change %j is sent back", (more, problem) => {
  expect(readChange(more).problems.join()).toContain(problem);
});

test("any value in any field of a change gives criteria or a problem", () => {
  const keys = fc.constantFrom("title", "summary", "refactor", "criteria", "clear", "question");
  const property = fc.property(keys, fc.jsonValue(), (key, value) => {
    const { problems, criteria } = readChange({ criteria: ["`fee(1.5)` is 2"], [key]: value });
    expect((problems ?? criteria).length).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a small planner is held to the request's examples, and asks for no new test that an old one passes", () => {
  const criteria = ['`fee("1")` returns 2.', "Ensure `test/fee.js` passes with the new `fee`."];
  const request = "fee('1') should return 2, and lib.fee(' 3 ') should return 6.";
  const criteriaOf = (isSmall) => readQuickReply(JSON.stringify({ ...change, criteria }), request, isSmall).criteria;
  expect(criteriaOf(true)).toEqual(["`fee(' 3 ')` returns 6.", criteria[0]]);
  expect(criteriaOf(false)).toHaveLength(2);
});

test("a criterion keeps the kind of test that its drafter chose", () => {
  const criteria = [{ text: "The page shows a fee of 6", check: "playwright" }];
  expect(readChange({ criteria }).criteria).toEqual(["The page shows a fee of 6. (verify: playwright)"]);
});
