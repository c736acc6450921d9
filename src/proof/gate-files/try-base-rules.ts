import path from "node:path";
import type { Gate } from "../../runners/runner.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { revisionFiles } from "../../workspace/project-files.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { type GateRun, ranNoTest } from "../gates/gate.js";
import { pairGates } from "../gates/suites.js";
import { listUpgrades } from "../old-code/list-upgrades.js";
import type { Observed, Subject } from "../stages.js";
import { type CopySetting, withCopy } from "../suite/with-copy.js";
import { findSilencers, type Silencer, withoutSilencers } from "./find-silencers.js";
import { followScripts, isShell, type Reach } from "./follow-scripts.js";
import { type GateFile, listGateFiles } from "./list-gate-files.js";

/** A gate that passes on the change, and was run again without something that the change does to it. */
export type RuleTrial = {
  gate: Gate;
  passed: boolean;
  /** The fault that it then found. Absent too if it failed only because the code needs what was taken away. */
  failure?: GateRun;
} & ({ files: string[] } | { silencers: Pick<Silencer, "file" | "line" | "text">[] });

type RunWith = (edits: readonly Pick<GateFile, "file" | "restored">[]) => Promise<GateRun | undefined>;

const mostTriedAlone = 4;

/**
 * Runs each gate that passed once more with the base's version of the scripts and settings that it read, and once more
 * without the added comments that silence it. Nothing is run for a change that has neither.
 */
export async function tryBaseRules(observed: Subject & Observed): Promise<RuleTrial[]> {
  const { root, base, changes, rules, baseRules, runs } = observed;
  const [onBase, allSilencers] = await Promise.all([revisionFiles(root, base), findSilencers(changes)]);
  const oldGates = new Set([...pairGates(baseRules.gates, rules.gates).values()].map(({ command }) => command));
  const isUpgraded = listUpgrades(changes).length > 0;
  const trials: RuleTrial[] = [];
  for (const run of runs.filter(({ outcome }) => outcome === "passed")) {
    const { gate } = run;
    const reach = await followScripts(onBase, gate);
    const runWith: RunWith = (edits) => runEdited(observed, gate, edits);
    const files = oldGates.has(gate.command) ? await listGateFiles(observed, run, reach, onBase) : [];
    if (files.length > 0) trials.push(...(await tryFiles(run, files, runWith, isUpgraded)));

    const silencers = allSilencers.filter((one) => mayHeed(run, reach, one));
    if (silencers.length === 0) continue;
    const again = await runWith(withoutSilencers(changes, silencers));
    const failure = again?.outcome === "failed" ? again : undefined;
    const named = silencers.filter(({ file }) => failure?.implicated.includes(file));
    const blamed = (named.length > 0 ? named : silencers).map(({ file, line, text }) => ({ file, line, text }));
    trials.push({ gate, passed: again?.outcome === "passed", failure, silencers: blamed });
  }
  return trials;
}

/** Undefined when the gate had no fair run, because the build before it failed. */
function runEdited(
  setting: CopySetting & Pick<Subject, "tree" | "onStage">,
  gate: Gate,
  edits: Parameters<RunWith>[0],
): Promise<GateRun | undefined> {
  const { root, base, tree, rules } = setting;
  const builds = rules.gates.filter(({ name }) => name === "build");
  const own = builds.findIndex(({ command }) => command === gate.command);
  const gates = [...(own < 0 ? builds : builds.slice(0, own)), gate];
  setting.onStage?.(`Running the ${gate.name} gate by the base's rules`);
  return withCopy({ ...setting, rules: { ...rules, gates } }, { tree }, async ({ folder, run }) => {
    const files = edits.flatMap(({ file, restored }) => (restored === undefined ? file : []));
    await overlayFiles(root, { folder, tree: base, files });
    for (const { file, restored } of edits)
      if (restored !== undefined) writeAtomically(path.join(folder, file), restored);
    const runs = await run({ retry: true });
    const isFair = runs.every((one) => one.gate.command === gate.command || one.outcome === "passed");
    return isFair ? runs.at(-1) : undefined;
  });
}

/** All together, and after a failure one by one: that names the file, and one that the code needs hides no other. */
async function tryFiles(run: GateRun, files: GateFile[], runWith: RunWith, isUpgraded: boolean): Promise<RuleTrial[]> {
  const trialOf = (some: GateFile[], again: GateRun | undefined): RuleTrial => ({
    gate: run.gate,
    passed: again?.outcome === "passed",
    files: some.map(({ file }) => file),
    failure: again && isRefusal(run, again, some, isUpgraded) ? again : undefined,
  });
  const read = files.filter(({ file }) => !run.unread?.includes(file));
  const together = await runWith(files);
  const whole = trialOf(read, together);
  if (whole.passed || read.length === 1 || read.length > mostTriedAlone) return [whole];
  const alone: RuleTrial[] = [];
  for (const one of read) alone.push(trialOf([one], await runWith([one])));
  return alone.some(({ failure }) => failure) ? alone : [whole];
}

/** What a tool says when it cannot find or read the code, rather than finding fault with it. */
const lacksSomething =
  /cannot find (module|package|implementation)|(could not|unable to|failed to|can't) (resolve|load)|no module named|library stubs|no such file|ENOENT|parsing error|no files matching/i;
const testLacksSomething =
  /is not (defined|a function)|invalid chai property|fixture '.*' not found|KeyError|not natively supported/i;

/** Whether the base's files made the gate find fault with the work. If not, the work only needs the change's. */
export function isRefusal(passed: GateRun, again: GateRun, files: readonly GateFile[], isUpgraded: boolean): boolean {
  const { gate, outcome, output, implicated, tests = [], loadFailures } = again;
  if (outcome !== "failed" || loadFailures.length > 0 || ranNoTest(again)) return false;
  const failed = tests.filter(({ status }) => status === "failed");
  if (failed.length > 0) {
    const held = new Set(passed.tests?.flatMap((test) => (test.status === "passed" ? test.fullName : [])));
    const steersTests = files.some(({ role }) => role === "harness");
    return failed.some(
      ({ fullName, output: said }) =>
        (steersTests || !held.has(fullName)) && !lacksSomething.test(said) && !testLacksSomething.test(said),
    );
  }
  if (tests.length > 0) return true;
  if (lacksSomething.test(output)) return false;
  if (files.some(({ file, role }) => role !== "settings" && isShell(file))) return true;
  // A bundler's settings say how to build, and forbid nothing.
  if (gate.name === "build") return /\bTS\d+|type error|lint/i.test(output);
  if (gate.name === "test" || files.some(({ role }) => role === "script")) return true;
  // The checker complains of the old settings themselves: it checks them too, or its new version cannot read them.
  const isPutBack = (named: string): boolean => files.some(({ file }) => file === named);
  return implicated.length > 0 ? !implicated.every(isPutBack) : !isUpgraded;
}

/** Lint and type checks are quick, so they are simply tried. A build or a suite must show that it runs the checker. */
function mayHeed({ gate, output, unread }: GateRun, { text }: Reach, { file, checker }: Silencer): boolean {
  if (unread?.includes(file)) return false;
  return gate.name === "lint" || gate.name === "typecheck" || checker.test(text) || checker.test(output);
}
