import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { answerCalls } from "./answer-calls.js";
import { furtherCalls } from "./further-calls.js";

const code = `/** As in total([4], "x"). */
export function total(items, unit) {
  if (items.length === 1 && items[0] === 2) throw new Error("refused");
  while (items[0] === 5);
  return items[0] === 3 ? Math.random() : items.length + unit;
}
`;

test("varies the tests' literal calls, and notes only results that come and stay the same", async () => {
  const { root } = new ScratchProject({
    "total.mjs": code,
    "total.test.mjs": 'check(total([1, 2], "/m"), total(other, "y"));',
  });
  const calls = await furtherCalls(root, "total.mjs", "");
  expect(calls).toEqual(expect.arrayContaining(['total([4], "x")', 'total([2, 1], "/m")', 'total([1, 7], "/m")']));
  expect(calls.filter((call) => !/"(\/m|x|xx)"\)$/.test(call) || call === 'total([1, 2], "/m")')).toEqual([]);
  expect(await furtherCalls(root, "total.mjs", code)).toEqual([]);

  const tried = [2, 5, 3, 4].map((item) => `total([${item}], "x")`);
  const answers = await answerCalls(root, "total.mjs", tried, { root, sandbox: true });
  expect(answers.map(({ result }) => result)).toEqual([undefined, undefined, undefined, "'1x'"]);
});
