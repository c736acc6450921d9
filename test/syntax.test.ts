import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { plan, step } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer } from "./kit/scripted-server.js";

const samples = [
  ["a.js", "export const a = 1;\n", "export const = 1;\n"],
  ["a.tsx", "export const a = <b />;\n", "export const a = <b;\n"],
  ["a.py", "def a():\n    return 1\n", "def a():\nreturn 1\n"],
  ["a.json", '{ "a": 1 }\n', '{ "a" 1 }\n'],
  ["a.yaml", "a:\n  - 1\n", "a: [1\n"],
  ["a.toml", "a = 1\n", "a = = 1\n"],
  ["a.sh", "if true; then ls; fi\n", "if true; then ls\n"],
  ["a.go", "package a\n", "package a\nfunc {\n", "gofmt"],
  ["a.rs", "fn a() {}\n", "fn a( {}\n", "rustfmt"],
].filter(([, , , program]) => !program || !spawnSync(program, ["--help"]).error);

// A bundler can lose a parser that every unit test finds.
test("the built command checks the syntax of every language", async () => {
  const steps = samples.map(([file], at) => step(at + 1, { file_output: file, validation: { type: "syntax_check" } }));
  const project = new ScratchProject({ "plan.json": plan(steps) });
  const script = Object.fromEntries(samples.map(([, good, bad], at) => [`<cue ${at + 1}>`, [fence(bad), fence(good)]]));
  const result = await project.specproof("run", "plan.json", ...(await scriptedServer(script)).flags);
  expect(result.steps.map(({ attempts }) => attempts)).toEqual(samples.map(() => 2));
  expect(samples.map(([file]) => project.read(file))).toEqual(samples.map(([, good]) => good));
});
