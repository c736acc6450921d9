import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { answerCalls } from "./answer-calls.js";
import { furtherCalls, givenExamples } from "./further-calls.js";

const code = `export function total(items, unit) {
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
  const written = { folder: root, file: "total.mjs", before: "", task: 'Such as total([4], "x").' };
  const calls = (await furtherCalls(written)).map(({ call }) => call);
  expect(calls).toEqual(expect.arrayContaining(['total([4], "x")', 'total([2, 1], "/m")', 'total([1, 7], "/m")']));
  expect(calls.filter((call) => !/"(\/m|x|xx)"\)$/.test(call) || call === 'total([1, 2], "/m")')).toEqual([]);
  expect(await furtherCalls({ ...written, before: code })).toEqual([]);

  const tried = [2, 5, 3, 4].map((item) => ({ call: `total([${item}], "x")`, stated: '"1x"' }));
  const answers = await answerCalls(root, "total.mjs", [...tried, { call: "escape(1)", stated: "2" }], {
    root,
    sandbox: true,
  });
  expect(answers.map(({ result }) => result)).toEqual([undefined, undefined, undefined, "'1x'", undefined]);
  // Only a call that throws has missed its example. One that hangs, varies or is not exported shows nothing.
  expect(answers.map(({ stated }) => stated)).toEqual(["'1x'", undefined, undefined, "'1x'", undefined]);
});

test("examples come from the task, and from what the file had and still has, and are literals that name no place", async () => {
  const lines = [
    "f(1) == 2",
    "f(2, by=3) -> [6]",
    "f(3) == three",
    "f(g(4)) == 4",
    "f('/tmp') == 0",
    "f('a.txt') == 0",
  ];
  const fileWith = (more, body) =>
    `def f(n, by=1):\n    """\n    ${[...lines, more].join("\n    ")}\n    """\n    ${body}\n`;
  const { root } = new ScratchProject({ "f.py": fileWith("f(8) == 0", "return n") });
  const written = { folder: root, file: "f.py", before: fileWith("f(7) == 0", "pass"), task: "f(1) must give 5." };
  expect(await givenExamples(written)).toEqual([
    { call: "f(1)", stated: "5" },
    { call: "f(2, by=3)", stated: "[6]" },
    { call: "f(3)" },
  ]);
});
