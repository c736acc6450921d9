import fc from "fast-check";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { commandsOf, mapCommands } from "../../runners/shell-commands.js";
import { sameGate } from "./gate.js";
import { pinScripts } from "./pin-scripts.js";
import { readFolderRules, readRules } from "./read-rules.js";

const rulesOf = (files) => readFolderRules(new ScratchProject(files).root);
const withScripts = (scripts) => ({ "package.json": { scripts } });
const pinned = (scripts) =>
  commandsOf(pinScripts("npm test", new Map(Object.entries(scripts)))).map((w) => w.join(" "));

test.each([
  [withScripts({ test: "c8 node --import tsx --test src" }), "npm test", "node:test"],
  [{ ...withScripts({ test: "pnpm unit", unit: "tsx --test" }), "pnpm-lock.yaml": "" }, "pnpm test", "node:test"],
  [{ "package.json": '\uFEFF{"scripts": {"test": "tape"}}\r\n' }, "npm test", undefined],
  [withScripts({ test: "cross-env A=1 jest --coverage" }), "npm test", "jest"],
  [withScripts({ test: "node --experimental-vm-modules node_modules/jest/bin/jest.js" }), "npm test", "jest"],
  [withScripts({ test: "react-scripts test" }), "npm test", "jest"],
  [withScripts({ test: "eslint jest && nyc --reporter=text mocha" }), "npm test", "mocha"],
  [{ ...withScripts({ test: "yarn vitest" }), "yarn.lock": "" }, "yarn test", "vitest"],
  [{ "test/a.test.mjs": 'import "node:test";' }, "node --test", "node:test"],
  [{ "tests/test_a.py": "" }, "python3 -m pytest", "pytest"],
  [{ "bober.config.json": { commands: { test: "uv run pytest -q" } } }, "uv run pytest -q", "pytest"],
  [{ "specproof.yaml": "gates:\n  test: { command: make check, runner: pytest }\n" }, "make check", "pytest"],
])("the test gate of %j is %s", async (files, command, runner) => {
  expect((await rulesOf(files)).gates).toMatchObject([{ name: "test", command, runner }]);
});

test.each([
  [withScripts({ test: 'echo "Error: no test specified" && exit 1' }), "node:test"],
  [{ "pyproject.toml": "" }, "pytest"],
  [{ "README.md": "" }, undefined],
  [{ ...withScripts({ test: "node --test" }), "specproof.yaml": "gates:\n  test: false\n" }, undefined],
])("%j has no gate, and its first test would use %s", async (files, runner) => {
  const { gates, firstTestGate } = await rulesOf(files);
  expect([gates, firstTestGate?.runner]).toEqual([[], runner]);
});

test("a revision's rules are its own, also in a project below the top", async () => {
  const project = new ScratchProject({ "app/package.json": { scripts: { test: "node --test", lint: "x" } } }).commit();
  project.write({ "app/package.json": { scripts: { test: "echo ok", lint: " x " } } });
  const [before, after] = [await readRules(project.path("app"), "HEAD"), await readFolderRules(project.path("app"))];
  expect(before.gates.map(({ script }) => script)).toEqual(["x", "node --test"]);
  expect(before.gates.map((gate, index) => sameGate(gate, after.gates[index]))).toEqual([true, false]);
});

test("pre-scripts, post-scripts and called scripts are written out in order", () => {
  const scripts = { pretest: "npm run -s build", build: "tsc", test: "A=1 npm run unit -- -x", unit: "u" };
  expect(pinned({ ...scripts, posttest: "run-s 'check:*'", "check:a": "a", "check:b": "b" })).toEqual([
    "tsc",
    "export A=1",
    "u -x",
    "a",
    "b",
  ]);
});

test.each(["npm test --workspaces", "cd lib && npm run unit", "npm test", "echo 'a && npm run unit'"])(
  "%s is not taken for a script of this package",
  (script) => expect(pinScripts("npm test", new Map(Object.entries({ test: script, unit: "u" })))).toBe(script),
);

test("scripts that multiply without end are refused", () => {
  const scripts = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`s${n}`, `yarn s${n + 1} && yarn s${n + 1}`]),
  );
  expect(() => pinned({ ...scripts, test: "yarn s0" })).toThrow("over 64 KiB");
});

test("rewriting commands keeps every word of any script", () => {
  const script = fc.array(fc.constantFrom("a", " ", "'b ;'", '"c|\\""', "&&", ";", "(", "\n", "2>&1", "\\ "));
  const keepsWords = (parts) => {
    const text = parts.join("");
    expect(mapCommands(text, () => undefined)).toBe(text);
    expect(mapCommands(text, (words) => words.join(" ")).replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
  };
  fc.assert(fc.property(script, keepsWords), { seed: 1 });
});
