import { expect, test } from "vitest";
import { hasSandbox } from "../../../test/kit/has-sandbox.js";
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
    "total.test.mjs": 'check(total([1, 2], ""), total(other, "y"), total([8], "/m"), total([8], "10.0.0.8"));',
  });
  const written = { folder: root, file: "total.mjs", before: "", task: 'Such as total([4], "x").' };
  const calls = (await furtherCalls(written)).map(({ call }) => call);
  expect(calls).toEqual(expect.arrayContaining(['total([4], "x")', 'total([2, 1], "")', 'total([1, 7], "")']));
  expect(calls.filter((call) => !/"x*"\)$/.test(call) || call === 'total([1, 2], "")')).toEqual([]);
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
    `def f(n, by=1):\n    """\n    ${[...lines, more].join("\n    ")}\n    """\n    ${body}\n\nhalf = f(10) // 2\n`;
  const { root } = new ScratchProject({ "f.py": fileWith("f(8) == 0", "return n") });
  const written = { folder: root, file: "f.py", before: fileWith("f(7) == 0", "pass"), task: "f(1) must give 5." };
  expect(await givenExamples(written)).toEqual([
    { call: "f(1)", stated: "5" },
    { call: "f(2, by=3)", stated: "[6]" },
    { call: "f(3)" },
  ]);
});

test("a method has no examples, since its name alone would call something else", async () => {
  const { root } = new ScratchProject({ "d.py": "class D:\n    def remove(self, name):\n        return True\n" });
  expect(await givenExamples({ folder: root, file: "d.py", before: "", task: 'd.remove("a") is True' })).toEqual([]);
});

test.each([
  ["m.py", "from collections import Counter\ndef process(n):\n    return Counter('a' * n)", '{"a": 2}'],
  ["m.mjs", "export const process = (a) => Object.assign(Object.create(null), { a, b: -0 });", "{ b: 0, a: 2 }"],
])("in %s, a result is put as an equal literal is", async (file, source, stated) => {
  const { root } = new ScratchProject({ [file]: source });
  const [answer] = await answerCalls(root, file, [{ call: "process(2)", stated }], { root, sandbox: true });
  expect(answer.stated).toContain("2");
  expect(answer.result).toBe(answer.stated);
});

test("a promise that never settles costs only its own result", async () => {
  const { root } = new ScratchProject({ "m.mjs": "export const wait = (n) => n || new Promise(() => {});" });
  const answers = await answerCalls(root, "m.mjs", [{ call: "wait(0)" }, { call: "wait(1)" }], { root, sandbox: true });
  expect(answers.map(({ result }) => result)).toEqual([undefined, "1"]);
});

test.runIf(hasSandbox)("a call cannot write to the project", async () => {
  const source = 'import { rmSync } from "node:fs";\nexport const drop = (name) => rmSync(name, { force: true });';
  const project = new ScratchProject({ "m.mjs": source, notes: "Mine" });
  const { root } = project;
  const answers = await answerCalls(root, "m.mjs", [{ call: 'drop("notes")', stated: "1" }], { root, sandbox: true });
  expect([answers[0].stated, project.read("notes")]).toEqual(["1", "Mine"]);
});
