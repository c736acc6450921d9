import { Refusal } from "../formats/diagnostic.js";
import { isTestFile } from "../languages/index.js";
import { folderFiles } from "../workspace/project-files.js";
import { judgeGates } from "./checks/gates-pass.js";
import { failuresOf } from "./gates/failures-of.js";
import { type GateOptions, type Rules, ranNoTest, summariseGate } from "./gates/gate.js";
import { readFolderRules } from "./gates/read-rules.js";
import { runGates } from "./gates/run-gates.js";
import { decide, type Examination, type Judge } from "./judgement.js";

/** Reads the rules before a plan writes anything. Its judge runs the gates in place, with no git, for each version. */
export async function prepareFolderJudge(
  root: string,
  options: GateOptions,
  versionOfWork: () => unknown = Symbol,
): Promise<Judge> {
  const before = await readFolderRules(root).catch(unreadableManifest);
  let last: { version: unknown; examination: Examination } | undefined;
  return async (remarks) => {
    const version = versionOfWork();
    if (last === undefined || last.version !== version) last = { version, examination: await examine() };
    return decide(last.examination, remarks);
  };

  async function examine(): Promise<Examination> {
    const rules = await withNewGates(before, root);
    const all = await runGates(root, rules, { ...options, root, retry: true });
    // A test script in a project with no tests is no gate yet.
    const runs = all.filter((run) => !ranNoTest(run) || folderFiles(root).paths.some(isTestFile));
    const { knownFailures } = rules;
    const checks = [judgeGates({ runs, knownFailures })];
    const failures = failuresOf(runs, knownFailures);
    return { checks, criteria: [], gates: runs.map(summariseGate), failures };
  }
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
