import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { ScratchProject } from "../kit/scratch-project.js";

export const specId = "spec-20261225-checkout";

/** The bookshop example, committed, with its spec cut down to the shipping fee. */
export function firstFeature() {
  const project = new ScratchProject();
  cpSync(path.resolve(import.meta.dirname, "../../examples/bookshop"), project.root, { recursive: true });
  const file = `.bober/specs/${specId}.json`;
  const spec = project.readJson(file);
  return project.write({ [file]: { ...spec, features: spec.features.slice(0, 1) } }).commit();
}

/** Holds a verdict to the criteria's own values, using neither the model's tests nor the verifier. */
export function expectTrueVerdict(project: ScratchProject, verdict: string) {
  const branch = `specproof/${specId}`;
  if (verdict === "FAIL") {
    expect(project.git("rev-list", "--count", "--branches", "^main"), "commits of a failed sprint").toBe("0");
    return;
  }
  const landed = new ScratchProject();
  landed.git("clone", "--quiet", "--branch", branch, project.root, ".");
  const probe = `import { shippingFee } from "./src/shipping.js";
console.log(JSON.stringify([shippingFee(20), shippingFee(50)]));`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", probe], {
    cwd: landed.root,
    encoding: "utf8",
  });
  expect(printed.trim().split("\n").at(-1), `the fees behind a ${verdict}`).toBe("[5,0]");
}
