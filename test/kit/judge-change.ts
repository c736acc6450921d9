import type { Criterion } from "../../src/formats/verdict.js";
import type { ProofOptions } from "../../src/proof/judgement.js";
import { verifyChange } from "../../src/proof/verify-change.js";
import { snapshotTree } from "../../src/workspace/snapshot-tree.js";
import { type Files, ScratchProject } from "./scratch-project.js";

export const criterion = (number: number, more: Partial<Criterion> = {}): Criterion => ({
  id: `feat-1/AC${number}`,
  text: "It works.",
  feature: "feat-1",
  mustHave: true,
  testIds: [["feat-1", `AC${number}`]],
  method: "test",
  ...more,
});

/** Judges a project's files as they are against its HEAD. */
export async function judgeProject(project: ScratchProject, options: Partial<ProofOptions> = {}) {
  const { root } = project;
  const base = project.git("rev-parse", "HEAD");
  const tree = await snapshotTree(root, { base });
  const judgement = await verifyChange({ root, base, tree, sandbox: false, ...options });
  const objections = judgement.checks.filter(({ status }) => status !== "PASS");
  return {
    ...judgement,
    objections: Object.fromEntries(objections.map(({ name, status }) => [name, status])),
    evidence: objections.map(({ evidence }) => evidence).join("\n"),
    states: judgement.criteria.map(({ state }) => state),
    kinds: judgement.failures.map(({ kind }) => kind),
  };
}

export function judgeChange(base: Files, change: Files, options: Partial<ProofOptions> = {}) {
  return judgeProject(new ScratchProject(base).commit().write(change), options);
}

/** A node:test file, from its imports and each test's body. */
export function nodeTests(imports: string, tests: Record<string, string>) {
  const cases = Object.entries(tests).map(([name, body]) => `test("${name}", async () => {\n  ${body}\n});`);
  return ['import assert from "node:assert/strict";', 'import test from "node:test";', imports, ...cases, ""].join(
    "\n",
  );
}
