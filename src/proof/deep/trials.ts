import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { placeOf } from "../../environment/environment.js";
import { runsApart } from "../../environment/shared-network.js";
import { applySplices, type Splice } from "../../languages/grammar.js";
import { languageOf } from "../../languages/index.js";
import { languageRunBy } from "../../runners/index.js";
import { playwright } from "../../runners/playwright.js";
import type { TestResult } from "../../runners/runner.js";
import { filesOf, type GateRun, loadFailuresOf, suiteRunsOf, testRunOf, testsOf } from "../gates/gate.js";
import type { TestId, TrialMemory } from "../memory.js";
import { secondsForBrowserTest } from "../old-code/run-until-hung.js";
import { type CopySetting, openTestCopy, type TestCopy } from "../suite/with-copy.js";
import type { Source } from "./changed-code.js";
import { asOneTest, type Suite } from "./trial-memory.js";

export interface Edit {
  file: string;
  splices: Splice[];
}

/** Tests to run together. */
export interface Selection {
  ids: ReadonlySet<TestId>;
  /** Else their files run whole. */
  byName: boolean;
}

/** One run of some tests on altered sources. */
export interface Trial {
  /** `finished`: the runner had its say on each test that it started. */
  ending: "finished" | "crashed" | "hung" | "unbuilt";
  /** Both hold only tests that pass on the change. */
  passed: Set<TestId>;
  failed: TestId[];
  results: TestResult[];
  /** The project's files that a failure names. */
  implicated: string[];
  /** Of the suites alone. */
  milliseconds: number;
}

interface TrialOptions {
  /** For a mutant, which may loop or allocate for ever. Its first failure ends the run. */
  limitMs?: number;
  builds?: boolean;
  /** Further files, by their paths. */
  files?: Record<string, string>;
}

interface Bench {
  setting: CopySetting & { tree: string };
  sources: readonly Source[];
  /** The gates on the change as it is. */
  runs: readonly GateRun[];
  suite: Suite;
  memory: TrialMemory;
}

export const holds = ({ ending, failed }: Trial): boolean => ending === "finished" && failed.length === 0;

export async function withTrials<T>(bench: Bench, use: (trials: Trials) => Promise<T>): Promise<T> {
  const place = await placeOf({ ...bench.setting, folder: bench.setting.root });
  // A second copy of these would be built from nothing, by a compiler that keeps every core busy anyway.
  const buildsLong = bench.runs.some(({ gate }) => /^(rust|java)$/.test(languageRunBy(gate.runner) ?? ""));
  const isParallel = runsApart(place) && !buildsLong && availableParallelism() > 1;
  const trials = new Trials(bench, isParallel ? 2 : 1);
  try {
    return await use(trials);
  } finally {
    await trials.close();
  }
}

/** Runs tests on altered sources, each time from a clean slate, in as many copies as can work side by side. */
export class Trials {
  readonly suiteMs: number;
  private readonly inTurn: LimitFunction;
  private readonly copies: Awaited<ReturnType<typeof openTestCopy>>[] = [];
  private readonly idle: TestCopy[] = [];
  private readonly jobs: Promise<unknown>[] = [];
  private readonly baselines = new Map<Selection, Promise<Trial> | undefined>();
  private isClosed = false;

  constructor(
    readonly bench: Bench,
    readonly atOnce: number,
  ) {
    this.inTurn = pLimit(atOnce);
    this.suiteMs = testRunOf(bench.runs)?.milliseconds ?? 0;
  }

  /** Lends a copy that nothing else uses meanwhile. */
  inCopy<T>(use: (copy: TestCopy) => Promise<T>): Promise<T> {
    const job = this.inTurn(async () => {
      if (this.isClosed) throw new Error("the trials have ended");
      const copy = this.idle.pop() ?? (await this.open());
      return use(copy).finally(() => this.idle.push(copy));
    });
    this.jobs.push(job);
    return job;
  }

  private async open(): Promise<TestCopy> {
    const copy = await openTestCopy(this.bench.setting, this.bench.setting);
    this.copies.push(copy);
    return copy;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.jobs);
    await Promise.all(this.copies.map(({ remove }) => remove()));
  }

  async run(copy: TestCopy, edits: readonly Edit[], selection: Selection, options: TrialOptions = {}): Promise<Trial> {
    const { sources, runs, memory, setting } = this.bench;
    const { limitMs, builds = memory.builds, files = {} } = options;
    const texts = new Map(Object.entries(files));
    for (const { file, text } of sources) {
      const splices = edits.flatMap((edit) => (edit.file === file ? edit.splices : []));
      if (splices.length > 0) texts.set(file, applySplices(text, splices));
    }
    const tests = this.testsIn(selection.ids);
    const isMutant = limitMs !== undefined;
    const testSeconds = tests.some(({ through }) => through) ? secondsForBrowserTest(tests) : undefined;
    // Pages that are served from a build would each wait in vain without one.
    const mayLackBuild = testSeconds !== undefined && !builds && runs.some(({ gate }) => gate.name === "build");
    const asked = {
      edits: texts,
      only: filesOf(tests),
      tests: selection.byName ? tests : undefined,
      // A test that fails anyway would end the run early.
      stopsAtFailure: (isMutant || mayLackBuild) && testsOf(runs).every(({ status }) => status !== "failed"),
      // Probes slow a hot loop down.
      suiteSeconds: (limitMs ?? 20_000 + 4 * this.suiteMs) / 1000 + (testSeconds ?? 0),
      testSeconds,
      memoryMb: isMutant ? 512 + 2 * Math.max(...runs.map(({ peakMb = 0 }) => peakMb)) : undefined,
    };
    const { timeoutSeconds } = setting.rules;
    const ran = await copy.run(asked, { gates: builds ? ["build", "test"] : ["test"], timeoutSeconds });
    const compiles = edits.some(({ file }) => languageOf(file)?.oldCode?.compiles);
    return this.read(ran, selection, compiles);
  }

  private read(ran: GateRun[], selection: Selection, compiles: boolean): Trial {
    const { suite, runs } = this.bench;
    const suites = suiteRunsOf(ran);
    const isOneTest = (run: GateRun): boolean =>
      run.outcome !== "timed_out" && suite.tests.has(suite.idOf(asOneTest(run)));
    const results = suites.flatMap((run) => run.tests ?? (isOneTest(run) ? asOneTest(run) : []));
    const having = (status: TestResult["status"]): TestId[] =>
      results.flatMap((test) => (test.status === status && suite.tests.has(suite.idOf(test)) ? suite.idOf(test) : []));
    const neverLoads = new Set(loadFailuresOf(runs).map(({ file }) => file));
    const unloaded = loadFailuresOf(ran).filter(({ file }) => !neverLoads.has(file));
    const isSilent = suites.some((run) => run.outcome !== "passed" && !run.tests?.length && !isOneTest(run));
    const hasCrashed = unloaded.length > 0 || isSilent;
    const isTypeError = [...unloaded, ...suites].some(({ output }) => /\berror\b.{0,20}\bTS\d{4}\b/.test(output));
    // A server that builds itself does not show what its compiler said.
    const isUnserved = suites.some(({ gate, tests }) => gate.runner === playwright.name && !tests);
    const isUnbuilt =
      isUnserved ||
      ran.some(({ gate, outcome }) => gate.name === "build" && outcome !== "passed") ||
      (hasCrashed && (compiles || isTypeError));
    const hasHung = suites.some(({ outcome }) => outcome === "timed_out");
    const ending = hasHung ? "hung" : isUnbuilt ? "unbuilt" : hasCrashed ? "crashed" : "finished";
    // Go calls a test failed that never ended.
    const failed = hasHung ? [] : having("failed");
    // A file that ran whole has passed whole, also where its tests are named anew each time.
    const isWhole = ending === "finished" && failed.length === 0 && !selection.byName && results.length > 0;
    return {
      ...{ ending, failed, results },
      passed: new Set([...having("passed"), ...(isWhole ? selection.ids : [])]),
      implicated: [...ran, ...unloaded, ...results].flatMap(({ implicated = [] }) => implicated),
      milliseconds: suites.reduce((sum, { milliseconds }) => sum + milliseconds, 0),
    };
  }

  /** These tests and no others, or with `whole` all the tests of their files. */
  select(ids: readonly TestId[], whole = false): Selection {
    const files = filesOf(this.testsIn(ids));
    const inFiles = new Set(files);
    const all = [...this.bench.suite.tests].flatMap(([id, { file }]) => (!files || inFiles.has(file ?? "") ? id : []));
    const byName = !whole && files !== undefined && all.length > new Set(ids).size;
    const chosen = new Set(byName ? ids : all);
    const same = [...this.baselines.keys()].find((one) => one.ids.size === chosen.size && covers(one, [...chosen]));
    if (same) return same;
    const selection = { ids: chosen, byName };
    this.baselines.set(selection, undefined);
    return selection;
  }

  /** Each selection has to be run unaltered too, so one that is there already serves where it costs less than a start. */
  selectAtLeast(ids: readonly TestId[]): Selection {
    const most = this.timeOf(ids) + (this.bench.memory.startMs ?? 0);
    const serving = [...this.baselines.keys()].filter((one) => covers(one, ids) && this.timeOf(one.ids) <= most);
    return serving.find((one) => this.baselines.get(one)) ?? serving[0] ?? this.select(ids);
  }

  /** How a selection fares on sound code. */
  baseline(selection: Selection): Promise<Trial> {
    return this.baselines.get(selection) ?? this.renewBaseline(selection);
  }

  renewBaseline(selection: Selection, seen?: Trial): Promise<Trial> {
    const trial = seen ? Promise.resolve(seen) : this.inCopy((copy) => this.run(copy, [], selection));
    this.baselines.set(selection, trial);
    return trial;
  }

  /** What the tests themselves took on the change. */
  timeOf(ids: Iterable<TestId>): number {
    const usual = this.suiteMs / this.bench.suite.tests.size;
    return this.testsIn(ids).reduce((sum, { milliseconds = usual }) => sum + milliseconds, 0);
  }

  private testsIn(ids: Iterable<TestId>): TestResult[] {
    return [...ids].flatMap((id) => this.bench.suite.tests.get(id) ?? []);
  }
}

function covers(selection: Selection, ids: readonly TestId[]): boolean {
  return ids.every((id) => selection.ids.has(id));
}
