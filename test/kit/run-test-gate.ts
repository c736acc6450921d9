import { spawnSync } from "node:child_process";
import { readFolderRules } from "../../src/proof/gates/read-rules.js";
import { runGates } from "../../src/proof/gates/run-gates.js";
import { type Files, ScratchProject } from "./scratch-project.js";

export const lacks = (program: string, ...args: string[]) => spawnSync(program, args).status !== 0;

/** Runs the detected test gate of these files in place. */
export async function runTestGate(files: Files, options: { only?: string[]; sandbox?: boolean } = {}) {
  const { root } = new ScratchProject(files);
  const run = (await runGates(root, await readFolderRules(root), { root, sandbox: false, ...options })).at(-1);
  if (run === undefined) throw new Error("no gate was detected");
  const lines = run.tests?.map(({ status, fullName, file, line }) => `${status} ${fullName} ${file}:${line}`).sort();
  const outputOf = (name: string) => run.tests?.find((test) => test.name === name)?.output;
  return { ...run, lines, outputOf };
}
