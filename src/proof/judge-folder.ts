import { Refusal } from "../formats/diagnostic.js";
import { verdictOf } from "../formats/verdict.js";
import { gatesPass } from "./checks/gates-pass.js";
import type { GateOptions } from "./gate-options.js";
import { failuresOf } from "./gates/failures-of.js";
import type { Rules } from "./gates/gate.js";
import { folderFiles } from "./gates/project-files.js";
import { readFolderRules } from "./gates/read-rules.js";
import { runGates } from "./gates/run-gates.js";
import { ranNoTest, summariseRun } from "./gates/summarise-run.js";
import { isTestFile } from "./is-test-file.js";
import type { Judgement } from "./judgement.js";

/** Reads the rules before a plan writes anything. The judge that it returns runs the gates in place, with no git. */
export async function prepareFolderJudge(root: string, options: GateOptions): Promise<() => Promise<Judgement>> {
  const before = await readFolderRules(root).catch(unreadableManifest);
  return async () => {
    const rules = await withNewGates(before, root);
    const all = await runGates(root, rules, { ...options, root, retry: true });
    // A test script in a project with no tests is no gate yet.
    const runs = all.filter((run) => !ranNoTest(run) || folderFiles(root).paths.some(isTestFile));
    const { knownFailures } = rules;
    const checks = [gatesPass({ runs, knownFailures })];
    const failures = failuresOf(runs, knownFailures);
    return { verdict: verdictOf(checks), checks, criteria: [], gates: runs.map(summariseRun), failures };
  };
}

/** A plan can add a gate, but cannot change one. */
async function withNewGates(before: Rules | undefined, root: string): Promise<Rules> {
  if (before?.gates.some(({ name }) => name === "test")) return before;
  const now = await readFolderRules(root);
  if (before === undefined || before.gates.length === 0) return now;
  return { ...before, gates: [...before.gates, ...now.gates.filter(({ name }) => name === "test")] };
}

/** The plan may be there to mend package.json. If it does not, judging refuses. */
function unreadableManifest(thrown: unknown): undefined {
  if (thrown instanceof Refusal && thrown.diagnostics.every(({ file }) => file === "package.json")) return undefined;
  throw thrown;
}
