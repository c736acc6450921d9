import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { DeepFindings, OldCodeResult } from "../../formats/verdict.js";
import { applySplices, type Splice, withTree } from "../../languages/grammar.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { readBytes } from "../../workspace/read-text.js";
import { filesOf, type GateRun, loadFailuresOf, testRunOf, testsOf } from "../gates/gate.js";
import { type CopySetting, type TestCopy, withCopy } from "../suite/with-copy.js";
import {
  type ChangedFunction,
  listFunctions,
  listSources,
  type Mutant,
  markSlot,
  type Probe,
  type Source,
} from "./changed-code.js";
import { findFittedCode, type Suspicion } from "./fitted-code.js";
import { findWeakTests, hintsIn } from "./weak-tests.js";

export interface DeepEvidence extends DeepFindings {
  /** Functions whose added lines no test executes. */
  unreached: Pick<ChangedFunction, "file" | "line" | "name" | "isNew">[];
  /** Survivors that leave a whole function without effect. */
  hollow: Pick<Mutant, "file" | "line" | "says">[];
  fitted: Suspicion[];
  weakTests: Suspicion[];
}

interface Subject extends CopySetting {
  tree: string;
  changes: readonly Change[];
  allRuns: readonly GateRun[];
  addedTests: readonly TestResult[];
  onOldCode: ReadonlyMap<TestResult, OldCodeResult>;
}

/** After the first few mutants, which always run, another starts only within this many runs of the suite. */
const budget = { leastMutants: 6, suites: 2, leastSeconds: 5, mostSeconds: 600 };
const mostTestFilesRead = 40;

/** Finds out which added lines the tests execute, and whether they notice when those lines are wrong. */
export async function testTheTests(subject: Subject): Promise<DeepEvidence> {
  const { tree, changes, allRuns: runs, addedTests, onOldCode } = subject;
  const idleTests = addedTests.filter((test) => test.status === "passed" && onOldCode.get(test) !== "fails");
  const suite = filesOf(testsOf(runs));
  const sources = await listSources(changes, new Set(suite));
  const changedTests = changes.filter(({ file, after }) => after !== undefined && isTestFile(file));
  const evidence: DeepEvidence = {
    unexecuted: [],
    survivors: [],
    killed: 0,
    unreached: [],
    hollow: [],
    fitted: [],
    weakTests: [],
  };
  evidence.weakTests = await findWeakTests(changedTests, idleTests, sources);
  if (sources.length === 0) return evidence;

  return withCopy(subject, { tree }, async (copy) => {
    const near = changedTests.map(({ file }) => file).filter((file) => suite?.includes(file));
    const read = [...new Set([...near, ...(suite ?? [])])].slice(0, mostTestFilesRead);
    const testText = read.map((file) => readBytes(copy.folder, file)?.toString() ?? "").join("\n");
    const hints = hintsIn(changedTests);
    const functions: ChangedFunction[] = [];
    const preambles = new Map<string, Splice | undefined>();
    for (const source of sources) {
      await withTree(source.grammar, source.file, source.text, (root) => {
        functions.push(...listFunctions(source, root, hints));
        evidence.fitted.push(...findFittedCode(source, root, testText));
        preambles.set(source.file, source.grammar.beforeProbes?.(root));
      });
    }
    if (functions.length === 0) return evidence;
    const testRun = testRunOf(runs);
    if (!testRun) return { ...evidence, leftOut: "everything that needs tests, since there is no test gate" };
    const trials = new Trials(copy, sources, runs);
    const scopes =
      near.length > 0 && near.length < (suite?.length ?? 0) ? [near, suite] : [suite?.length ? suite : undefined];
    const deadline = Math.max(budget.suites * testRun.milliseconds, budget.leastSeconds * 1000);

    const reach = await findReach(trials, functions, preambles, scopes);
    if (!reach)
      return { ...evidence, leftOut: "executed lines and mutants, since the code could not be watched as it ran" };
    return {
      ...evidence,
      ...describeReach(functions, reach),
      ...(await runMutants(trials, functions, reach, scopes, deadline)),
    };
  });
}

/** Test files, or all of them. */
type Scope = string[] | undefined;
type Outcome = "holds" | "fails" | "does_not_compile";

/** Runs the tests on altered sources, and puts the sources back. */
class Trials {
  readonly started = performance.now();
  /** Most suites run the sources, and then building is a waste. */
  builds = false;
  private slowest = 0;

  constructor(
    private readonly copy: TestCopy,
    private readonly sources: readonly Source[],
    private readonly runs: readonly GateRun[],
  ) {}

  get folder(): string {
    return this.copy.folder;
  }

  get canBuild(): boolean {
    return this.runs.some(({ gate }) => gate.name === "build");
  }

  async run(edits: { file: string; splices: Splice[] }[], only: Scope, isMutant = true): Promise<Outcome> {
    const edited = this.sources.filter(({ file }) => edits.some((edit) => edit.file === file));
    for (const { file, text } of edited) {
      const splices = edits.flatMap((edit) => (edit.file === file ? edit.splices : []));
      writeFileSync(path.join(this.folder, file), applySplices(text, splices));
    }
    // A mutant may loop or allocate for ever, and probes slow a hot loop down.
    const usual = isMutant ? this.slowest : this.runs.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
    const timeoutSeconds = Math.ceil(10 + (3 * usual) / 1000);
    const began = performance.now();
    const memoryMb = isMutant ? 512 + 2 * Math.max(...this.runs.map(({ peakMb = 0 }) => peakMb)) : undefined;
    const runs = await this.copy.run(
      { only, memoryMb },
      { gates: this.builds ? ["build", "test"] : ["test"], timeoutSeconds },
    );
    if (!isMutant)
      this.slowest = Math.max(this.slowest, performance.now() - began, testRunOf(this.runs)?.milliseconds ?? 0);
    for (const { file, text } of edited) writeFileSync(path.join(this.folder, file), text);
    return this.outcomeOf(
      runs,
      edited.some(({ file }) => languageOf(file)?.oldCode?.compiles),
    );
  }

  /** Only a test that passes on the change can notice anything. */
  private outcomeOf(runs: GateRun[], compiles: boolean): Outcome {
    const keyOf = ({ file, fullName }: TestResult): string => `${file}\0${fullName}`;
    const passing = new Set(
      testsOf(this.runs)
        .filter(({ status }) => status === "passed")
        .map(keyOf),
    );
    const loading = new Set(testsOf(this.runs).map(({ file }) => file));
    const failed = testsOf(runs).filter(({ status }) => status === "failed");
    if (failed.some((test) => passing.has(keyOf(test)))) return "fails";
    if (runs.every(({ outcome }) => outcome === "passed")) return "holds";
    if (runs.some(({ outcome }) => outcome === "timed_out")) return "fails";
    const unloaded = loadFailuresOf(runs);
    const isUnbuilt = compiles && testsOf(runs).length === 0;
    if (isUnbuilt || runs.some(({ gate, outcome }) => gate.name === "build" && outcome !== "passed"))
      return "does_not_compile";
    const wasSo =
      failed.length + unloaded.length > 0 && unloaded.every(({ file }) => isTestFile(file) && !loading.has(file));
    return wasSo ? "holds" : "fails";
  }
}

/** For each probe that ran, the narrowest scope that reaches it. Undefined when probes break the tests or go unseen. */
async function findReach(
  trials: Trials,
  functions: ChangedFunction[],
  preambles: Map<string, Splice | undefined>,
  scopes: Scope[],
) {
  const marks = path.join(trials.folder, ".specproof-marks");
  mkdirSync(marks, { recursive: true });
  const probes = functions.flatMap(({ file, probes }) => probes.map((probe) => ({ file, probe })));
  const markOf = (index: number): string => path.join(marks, `${index}`);
  const edits = [
    ...probes.map(({ file, probe }, index) => ({
      file,
      splices: probe.splices.map((one) => ({
        ...one,
        text: one.text.replace(`"${markSlot}"`, () => JSON.stringify(markOf(index))),
      })),
    })),
    ...[...new Set(probes.map(({ file }) => file))].map((file) => ({
      file,
      splices: [preambles.get(file) ?? []].flat(),
    })),
  ];

  const reach = new Map<Probe, number>();
  for (const [width, scope] of scopes.entries()) {
    let outcome = await trials.run(edits, scope, false);
    const isSeen = (): boolean => probes.some((_, index) => existsSync(markOf(index)));
    if (!trials.builds && trials.canBuild && (outcome !== "holds" || !isSeen())) {
      trials.builds = true;
      outcome = await trials.run(edits, scope, false);
    }
    if (outcome !== "holds") return undefined;
    for (const [index, { probe }] of probes.entries())
      if (!reach.has(probe) && existsSync(markOf(index))) reach.set(probe, width);
    if (reach.size === probes.length) break;
  }
  // Code in a browser, or behind a fake file system, leaves no mark. Tests that miss it when it is gone do run it.
  const unseen = functions
    .filter(({ entry, outer }) => !reach.has(entry) && !outer)
    .flatMap(({ hollow }) => hollow.slice(0, 1));
  return unseen.length > 0 && (await trials.run(unseen, scopes.at(-1))) === "fails" ? undefined : reach;
}

function describeReach(
  functions: ChangedFunction[],
  reach: Map<Probe, number>,
): Pick<DeepEvidence, "unexecuted" | "unreached"> {
  const isUnreached = ({ isNew, entry, probes }: ChangedFunction): boolean =>
    isNew ? !reach.has(entry) : probes.every((probe) => probe.lines.length === 0 || !reach.has(probe));
  const unexecuted = [...new Set(functions.map(({ file }) => file))].flatMap((file) => {
    const probes = functions.flatMap((fn) => (fn.file === file ? fn.probes : []));
    const lines = new Set(probes.flatMap((probe) => (reach.has(probe) ? [] : probe.lines)));
    return lines.size > 0 ? { file, lines: [...lines].sort((a, b) => a - b) } : [];
  });
  const unreached = functions.filter((fn) => isUnreached(fn) && !(fn.outer && isUnreached(fn.outer)));
  return { unexecuted, unreached: unreached.map(({ file, line, name, isNew }) => ({ file, line, name, isNew })) };
}

/** Every function is emptied before any single line is tried. A mutant survives only if the whole suite lets it. */
async function runMutants(
  trials: Trials,
  functions: ChangedFunction[],
  reach: Map<Probe, number>,
  scopes: Scope[],
  deadline: number,
) {
  const owners = new Map(
    functions.flatMap((fn) => [...fn.hollow, ...fn.lineMutants].map((mutant) => [mutant, fn] as const)),
  );
  const newFirst = functions.toSorted((a, b) => +b.isNew - +a.isNew);
  const queue = [
    ...newFirst.flatMap(({ hollow }) => hollow.slice(0, 1)),
    ...newFirst.flatMap(({ hollow }) => hollow.slice(1)),
    ...newFirst.flatMap(({ lineMutants }) => lineMutants),
  ].filter(({ probe }) => reach.has(probe));

  const [survivors, hollow]: [Mutant[], Mutant[]] = [[], []];
  let [killed, tried, left] = [0, 0, 0];
  for (const mutant of queue) {
    const owner = owners.get(mutant);
    if (hollow.some((one) => owners.get(one) === owner)) continue;
    const elapsed = performance.now() - trials.started;
    if (elapsed > budget.mostSeconds * 1000 || (tried >= budget.leastMutants && elapsed > deadline)) {
      left++;
      continue;
    }
    tried++;
    let outcome: Outcome = "holds";
    for (const scope of scopes.slice(reach.get(mutant.probe)))
      if (outcome === "holds") outcome = await trials.run([mutant], scope);
    if (outcome === "fails") killed++;
    if (outcome === "holds") survivors.push(mutant);
    if (outcome === "holds" && owner?.hollow.includes(mutant)) hollow.push(mutant);
  }
  const told = (mutants: Mutant[]) => mutants.map(({ file, line, says }) => ({ file, line, says }));
  return {
    killed,
    survivors: told(survivors),
    hollow: told(hollow),
    leftOut: left > 0 ? `${left} of ${tried + left} mutants, for lack of time` : undefined,
  };
}
