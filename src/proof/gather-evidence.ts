import pLimit from "p-limit";
import { error, Refusal } from "../formats/diagnostic.js";
import { isTestFile, languageOf } from "../languages/index.js";
import { briefOutput } from "../runners/explain-failure.js";
import type { TestResult } from "../runners/runner.js";
import { type Change, listChanges, listChangesBeside, listTree } from "../workspace/list-changes.js";
import { revisionFiles } from "../workspace/project-files.js";
import { pathInside } from "../workspace/project-path.js";
import { refuseLackOfService } from "./check-base.js";
import { linkTests } from "./criteria/link-tests.js";
import { readSpecComments } from "./criteria/read-spec-comments.js";
import type { Evidence } from "./evidence.js";
import { failuresOf } from "./gates/failures-of.js";
import { type GateRun, type Rules, ranNoTest, testsOf } from "./gates/gate.js";
import { readRules } from "./gates/read-rules.js";
import { hasTestFile, suitesOf, withAddedGates } from "./gates/suites.js";
import type { ProofOptions } from "./judgement.js";
import { tryLinkedTests } from "./old-code/try-on-old-code.js";
import { followOldTests } from "./old-tests/follow-old-tests.js";
import { storeRuns } from "./suite/cached-runs.js";
import { listHarnessEdits } from "./suite/list-harness-edits.js";
import { observeBase } from "./suite/observe-base.js";
import { pairTests } from "./suite/pair-tests.js";
import { prepareExcuses } from "./suite/prepare-excuses.js";
import { type CopySetting, withCopy } from "./suite/with-copy.js";

/** Runs all that the checks need, each in a copy of its own, so that no run sees what another left behind. */
export async function gatherEvidence(options: ProofOptions): Promise<Evidence> {
  const { root, base, tree, criteria = [], criteriaBase = base, failFast, onStage } = options;
  const [changes, files, changedRules, written] = await Promise.all([
    listChanges(root, base, tree),
    listTree(root, tree),
    readRules(root, tree),
    readRules(root, base),
  ]);
  const rulesAfter = (ofBase: Rules): Rules => chooseRules(ofBase, changedRules, files, options);
  const {
    rules: baseRules,
    runs: baseRuns,
    early,
    overlapped,
  } = await observeBoth(options, rulesAfter(written), changes);
  refuseLackOfService(baseRuns, baseRules);
  const rules = rulesAfter(baseRules);
  const setting = { ...options, rules };
  const excuse = await prepareExcuses(setting, baseRuns, changes);
  const fails = (runs: GateRun[]) => failuresOf(excuse(runs), rules.knownFailures).length > 0;
  const changedTests = changes.filter(({ file, status }) => status !== "deleted" && isTestFile(file));
  const first = failFast && testsOf(baseRuns).length > 0 ? changedTests.map(({ file }) => file) : [];
  onStage?.("Running the gates on the change");
  const isSettled = early && JSON.stringify(rules) === JSON.stringify(rulesAfter(written));
  const { observed, linksOut } = isSettled ? early : await observeChange(setting, { tree, changes, first, fails });
  // The base is spared its lint and type checks, unless one of them does not even start.
  const isMissing = observed.some(({ gate, outcome }) => outcome === "missing" && /lint|typecheck/.test(gate.name));
  if (!options.sprint)
    refuseBrokenEnvironment(isMissing ? (await observeBase(options, base)).runs : baseRuns, observed);
  const runs = excuse(observed);
  const harnessEdits = await listHarnessEdits(await revisionFiles(root, base), suitesOf(baseRules), changes);
  const harness = options.allowGateChanges ? [] : harnessEdits;
  const stopped = failFast && fails(observed);

  const reopened = criteriaBase !== base;
  const criteriaChanges = reopened ? await listChanges(root, criteriaBase, tree) : changes;
  const earlierTests = testsOf(reopened ? (await observeBase(options, criteriaBase)).runs : baseRuns);
  const newTests = testsBeyond(earlierTests, testsOf(runs), ({ status }) => status === "passed");
  const comments = criteria.length > 0 ? await readSpecComments(options, testsOf(runs), criteriaChanges) : [];
  const links = linkTests(options, { tests: testsOf(runs), newTests, comments });
  const linked = options.criteria
    ? [...new Set([...links.tests.values()].flat())]
    : changedTestsOf(testsOf(runs), newTests, changes);
  const tests = linked.filter(({ status }) => status === "passed");
  const trial = { tree, changes: criteriaChanges, tests, newTests, suite: testsOf(runs) };
  // Suites that have just passed side by side do not fight. A compiler keeps every core busy by itself.
  const atOnce = overlapped && !changes.some(({ file }) => languageOf(file)?.oldCode?.compiles) ? 2 : 1;
  const inTurn = pLimit(atOnce);
  const [onOldCode, oldTests] = await bothOf(
    inTurn(
      async (): Promise<Evidence["onOldCode"]> =>
        stopped ? new Map() : tryLinkedTests({ ...setting, base: criteriaBase }, trial),
    ),
    inTurn(() => {
      if (stopped) return undefined;
      onStage?.("Checking that the old tests hold");
      return followOldTests(setting, { tree, changes, harness, baseRuns, runs: observed });
    }),
  );
  const addedTests = testsBeyond(testsOf(baseRuns), testsOf(runs), () => true);

  return {
    ...options,
    ...{
      changes,
      criteriaChanges,
      files: new Set(files),
      linksOut,
      rules,
      baseRules,
      changedRules,
      baseRuns,
      runs,
      allRuns: observed,
    },
    ...{ harnessEdits, newTests, links, addedTests, onOldCode, oldTests },
    changedBeside: changes.length === 0 ? await listChangesBeside(root, base, tree) : undefined,
  };
}

/** Even a failure waits for the other, so that no copy is left behind. */
async function bothOf<One, Other>(one: Promise<One>, other: Promise<Other>): Promise<[One, Other]> {
  await Promise.allSettled([one, other]);
  return Promise.all([one, other]);
}

/** With no criteria to link them, every test that is new, or whose file or fixture changed, is worth trying on the old code. */
function changedTestsOf(all: TestResult[], newTests: TestResult[], changes: readonly Change[]): TestResult[] {
  const [isNew, suiteFiles] = [new Set(newTests), new Set(all.map(({ file }) => file))];
  const touched = new Set(changes.map(({ file }) => file).filter(isTestFile));
  const fixtureChanged = [...touched].some((file) => !suiteFiles.has(file));
  return all.filter((test) => fixtureChanged || isNew.has(test) || touched.has(test.file ?? ""));
}

/**
 * The base's runs. If those are not cached, the change's run beside them. Two suites at once may fight over a port,
 * so a side that fails then is not believed, and runs again alone.
 */
async function observeBoth(options: ProofOptions, rules: Rules, changes: Change[]) {
  const { base, tree, failFast } = options;
  const passes = (runs: GateRun[]): boolean => failuresOf(runs, rules.knownFailures).length === 0;
  let beside: Promise<PromiseSettledResult<Awaited<ReturnType<typeof observeChange>>>[]> | undefined;
  const startBeside = (): void => {
    if (!failFast)
      beside ??= Promise.allSettled([
        observeChange({ ...options, rules }, { tree, changes, first: [], fails: () => false }),
      ]);
  };
  const sparesChecks = !failFast;
  const onBase = await observeBase(options, base, { sparesChecks, onMiss: startBeside }).finally(() => beside);
  const [settled] = (await beside) ?? [];
  const early = settled?.status === "fulfilled" && passes(settled.value.observed) ? settled.value : undefined;
  return {
    ...(settled && !passes(onBase.runs)
      ? await observeBase(options, base, { sparesChecks, trustFailures: false })
      : onBase),
    early,
    // A check that only the change ran may have kept its tests apart from the base's.
    overlapped: early?.observed.length === onBase.runs.length && passes(onBase.runs),
  };
}

/** A gate that starts neither before the change nor after it says nothing about the change. */
function refuseBrokenEnvironment(baseRuns: readonly GateRun[], runs: readonly GateRun[]): void {
  const missing = new Set(baseRuns.filter(({ outcome }) => outcome === "missing").map(({ gate }) => gate.command));
  const broken = runs.find(({ gate, outcome }) => outcome === "missing" && missing.has(gate.command));
  if (!broken) return;
  const message = `\`${broken.gate.command}\` cannot run, with the change or without:\n${briefOutput(broken.output)}`;
  const fix = "install what it needs; or correct `gates` or `setup` in specproof.yaml, and add --allow-gate-changes";
  throw new Refusal(error("broken_environment", message, { fix }));
}

interface ChangeRun {
  tree: string;
  changes: readonly Change[];
  /** Test files to try before the whole suite, which is left out if these fail. */
  first: string[];
  fails(runs: GateRun[]): boolean;
}

function observeChange(setting: CopySetting, { tree, changes, first, fails }: ChangeRun) {
  return withCopy(setting, { tree }, async ({ folder, run }) => {
    const linksOut = changes.filter(({ file, isLink }) => isLink && leaves(folder, file)).map(({ file }) => file);
    const early = first.length > 0 ? await run({ only: first }) : [];
    if (fails(early) && !early.some(ranNoTest)) return { observed: early, linksOut };
    const observed = await run({ retry: true });
    await storeRuns(setting, tree, observed);
    return { observed, linksOut };
  });
}

function leaves(folder: string, link: string): boolean {
  try {
    return pathInside(folder, link) === undefined;
  } catch {
    // A loop of links leads to no file of the project.
    return true;
  }
}

/** The tests that are not one of the earlier ones that `counts`. */
function testsBeyond(earlier: TestResult[], tests: TestResult[], counts: (test: TestResult) => boolean): TestResult[] {
  const pairs = [...pairTests(earlier, tests, () => true)];
  const old = new Set(pairs.filter(([test]) => counts(test)).map(([, twin]) => twin));
  return tests.filter((test) => !old.has(test));
}

/** The base sets the rules. The change supplies only the gates that the base lacks, unless it is allowed more. */
function chooseRules(base: Rules, changed: Rules, files: string[], { allowGateChanges }: ProofOptions): Rules {
  const isAlone = suitesOf(changed).length === 1;
  const offered = changed.gates.filter(
    (gate) => gate.name !== "test" || (isAlone ? files.some(isTestFile) : hasTestFile(gate, files)),
  );
  if (allowGateChanges) return { ...changed, gates: offered, knownFailures: base.knownFailures };
  return { ...base, gates: withAddedGates(base.gates, offered), setup: base.setup ?? changed.setup };
}
