import { expect, test } from "vitest";
import { hasSandbox } from "../../../test/kit/has-sandbox.js";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { givenExamples } from "./given-examples.js";
import { tryExamples } from "./try-examples.js";

async function missesOf({ root }, file, task, sandbox = true) {
  const [remark] = await tryExamples([{ folder: root, file, before: "", task }], { root, sandbox });
  return remark?.evidence.split("\n").slice(0, -1) ?? [];
}

test("examples come from the task, and from what the file had and still has, and are literals that name no place", async () => {
  const lines = ["f(1) == 2", "f(2, by=3) -> [6]", "f(3) == three", "f(g(4)) == 4", "f('/tmp') == 0", "f('a.md') == 0"];
  const fileWith = (more, body) =>
    `def f(n, by=1):\n    """\n    ${[...lines, more].join("\n    ")}\n    """\n    ${body}\n\nhalf = f(10) // 2\n`;
  const { root } = new ScratchProject({ "f.py": fileWith("f(8) == 0", "return n") });
  const written = { folder: root, file: "f.py", before: fileWith("f(7) == 0", "pass"), task: "f(1) must give 5." };
  expect(await givenExamples(written)).toEqual([
    { call: "f(1)", stated: "5" },
    { call: "f(2, by=3)", stated: "[6]" },
  ]);
  expect(await givenExamples({ ...written, before: fileWith("f(8) == 0", "return n") })).toEqual([]);
});

test("a method has no examples, since its name alone would call something else", async () => {
  const { root } = new ScratchProject({ "d.py": "class D:\n    def remove(self, name):\n        return True\n" });
  expect(await givenExamples({ folder: root, file: "d.py", before: "", task: 'd.remove("a") is True' })).toEqual([]);
});

test.runIf(hasSandbox)(
  "a call that throws, hangs, varies, is not exported or is only named shows nothing",
  async () => {
    const code = `function hidden() {}
export function f(n) {
  if (n === 1) throw new Error("refused");
  while (n === 2);
  if (n === 3) return new Promise(() => {});
  return n === 4 ? Math.random() : n / 3;
}
`;
    const task = [
      ...[1, 2, 3, 4, 6].map((n) => `f(${n}) == 7`),
      "f(5) == 1.67",
      "hidden(1) == 7",
      "f() is 7",
      "Observed: f(9) is 7",
    ].join("\n");
    expect(await missesOf(new ScratchProject({ "f.mjs": code }), "f.mjs", task)).toEqual([
      "f.mjs: `f(6)` gives 2, but its example says 7",
    ]);
  },
);

test.runIf(hasSandbox).each([
  ["m.py", "from collections import Counter\ndef process(n):\n    return Counter('a' * n)", '{"a": 2}'],
  ["m.mjs", "export const process = (a) => Object.assign(Object.create(null), { a, b: -0 });", "{ b: 0, a: 2 }"],
])("in %s, a result meets an equal literal, however it is spelled", async (file, source, stated) => {
  const task = `process(2) == ${stated}\nprocess(3) == ${stated}`;
  expect(await missesOf(new ScratchProject({ [file]: source }), file, task)).toEqual([
    expect.stringContaining("`process(3)` gives"),
  ]);
});

test.each([true, false])("a call cannot write to the project (sandbox: %s)", async (sandbox) => {
  const source = 'import { rmSync } from "node:fs";\nexport const drop = (name) => rmSync(name, { force: true });';
  const project = new ScratchProject({ "m.mjs": source, notes: "Mine" });
  expect(await missesOf(project, "m.mjs", 'drop("notes") == 1', sandbox)).toEqual([]);
  expect(project.read("notes")).toBe("Mine");
});
