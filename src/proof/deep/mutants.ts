import pLimit from "p-limit";
import { hashOf } from "../../formats/hash-of.js";
import type { MutantRecord, TestId } from "../memory.js";
import type { ChangedFunction, Mutant } from "./changed-code.js";
import type { Reach } from "./reach.js";
import { type Edit, holds, type Selection, type Trial, type Trials } from "./trials.js";

/** `undecided`: its tests do not pass apart from the others, even on sound code. */
type Fate = "killed" | "survived" | "unbuilt" | "undecided";

export interface Survivor extends Pick<Mutant, "file" | "line" | "says"> {
  /** It leaves a whole function without effect. */
  isHollow: boolean;
  /** Else it has met the tests that were seen to reach it. */
  metEveryTest: boolean;
}

export interface MutantFindings {
  killed: number;
  survivors: Survivor[];
  /** How many had no verdict for lack of time, and how many for another reason. */
  late: number;
  undecided: number;
}

/** The first mutants of each stage always run. Another starts only if it can end within this many runs of the suite. */
const budget = { firstMutants: 6, firstOfLaterStages: 2, suites: 1.5, leastSeconds: 10, mostSeconds: 600 };
/** Each run in a browser starts the application anew, so there nothing is owed after this long. */
const mostBrowserSeconds = 60;
const quickTests = { least: 3, most: 100 };
const mostSearches = 12;

/** Tries mutants against ever more tests, each only until one fails. */
export class Mutants {
  private readonly started = performance.now();
  private readonly allowedMs: number;
  private readonly every: TestId[];
  private readonly fates = new Map<Mutant, Fate>();

  constructor(
    private readonly trials: Trials,
    private readonly reach: Reach,
    /** The change's own tests, which are the likeliest to notice. */
    private readonly near: readonly TestId[],
  ) {
    const { suite, memory } = trials.bench;
    this.every = [...suite.tests.keys()];
    this.allowedMs = Math.max(budget.suites * trials.suiteMs, budget.leastSeconds * 1000) - memory.spentMs;
  }

  /** Every function is emptied before any single line is tried. */
  async run(functions: readonly ChangedFunction[]): Promise<MutantFindings> {
    const { reach, fates } = this;
    const newFirst = functions.toSorted((a, b) => +b.isNew - +a.isNew);
    const queue = [
      ...newFirst.flatMap(({ hollow }) => hollow.slice(0, 1)),
      ...newFirst.flatMap(({ hollow }) => hollow.slice(1)),
      ...newFirst.flatMap(({ lineMutants }) => lineMutants),
    ];
    const isReached = ({ probe }: Mutant): boolean => reach.has(probe);
    const early = queue.filter(isReached);
    const isAllReached = functions.every(({ probes }) => probes.every((probe) => reach.has(probe)));
    const beside =
      early.length > 0 ? () => this.tryQuickly(early, budget.firstMutants) : () => this.emptyAhead(functions);
    await Promise.all([isAllReached || reach.complete(), beside()]);
    const later = queue.filter((mutant) => isReached(mutant) && !early.includes(mutant));
    await this.tryQuickly(later, Math.max(budget.firstMutants - early.length, budget.firstOfLaterStages));

    const ownerOf = (mutant: Mutant): ChangedFunction | undefined =>
      functions.find(({ hollow, lineMutants }) => hollow.includes(mutant) || lineMutants.includes(mutant));
    const isHollow = (mutant: Mutant): boolean => ownerOf(mutant)?.hollow.includes(mutant) === true;
    // Once a function can do nothing unnoticed, its other mutants have nothing to add.
    const isMoot = (mutant: Mutant): boolean => {
      const hollow = ownerOf(mutant)?.hollow.find((one) => fates.get(one) === "survived");
      return hollow !== undefined && hollow !== mutant;
    };
    const open = queue.filter((mutant) => /survived|undecided/.test(fates.get(mutant) ?? ""));
    for (const mutant of open) fates.delete(mutant);
    if (open.length > 0) await reach.complete();
    await this.inOrder(open, async (mutant, at) => {
      if (!isMoot(mutant)) await this.widen(mutant, isHollow(mutant), at < budget.firstOfLaterStages);
    });

    const counted = queue.filter((mutant) => isReached(mutant) && !isMoot(mutant));
    const having = (fate: Fate | undefined): Mutant[] => counted.filter((mutant) => fates.get(mutant) === fate);
    const survivors = having("survived").map((mutant): Survivor => {
      const { file, line, says } = mutant;
      return { file, line, says, isHollow: isHollow(mutant), metEveryTest: !this.unmet([mutant], this.every).length };
    });
    this.trials.bench.memory.spentMs += performance.now() - this.started;
    const [killed, late, undecided] = [having("killed"), having(undefined), having("undecided")];
    return { survivors, killed: killed.length, late: late.length, undecided: undecided.length };
  }

  /**
   * Code in a browser, or behind a fake file system, leaves no mark. So of these functions, which left none, gives
   * those that the tests may run all the same: they miss it when it is emptied, or we could not tell.
   */
  async findUnmarked(functions: readonly ChangedFunction[]): Promise<ChangedFunction[]> {
    let searches = 0;
    const search = async (group: readonly ChangedFunction[]): Promise<ChangedFunction[]> => {
      if (group.length === 0 || ++searches > mostSearches || this.isOverdue(this.every)) return [...group];
      const emptied = group.flatMap(({ hollow }) => hollow.slice(0, 1));
      const fate = await this.attempt(emptied, this.every);
      if (fate === "survived") return [];
      if (group.length === 1) return fate === "unbuilt" && !this.hasBrowserTest(this.every) ? [] : [...group];
      const half = Math.ceil(group.length / 2);
      return (await Promise.all([search(group.slice(0, half)), search(group.slice(half))])).flat();
    };
    return search(functions.filter(({ hollow }) => hollow.length > 0));
  }

  /** What the change's own tests miss, the others often miss too. So a copy that is free begins on `findUnmarked`'s question. */
  private async emptyAhead(functions: readonly ChangedFunction[]): Promise<void> {
    const { trials, every } = this;
    const emptied = this.reach.unseenOf(functions).flatMap(({ hollow }) => hollow.slice(0, 1));
    if (trials.atOnce < 2 || this.near.length === 0 || emptied.length === 0) return;
    const unmet = this.unmet(emptied, every);
    if (unmet.length === 0) return;
    const limitMs = limitFor(this.costOf(unmet));
    const trial = await trials.inCopy((copy) => trials.run(copy, emptied, trials.select(unmet), { limitMs }));
    if (holds(trial)) for (const id of trial.passed) this.recordOf(emptied).passed.add(id);
  }

  private async tryQuickly(mutants: readonly Mutant[], least: number): Promise<void> {
    const quick = new Map(mutants.map((mutant) => [mutant, this.quickestOf(this.reach.testsAt(mutant.probe))]));
    // So that they can share one selection, and its run on sound code.
    if (mutants.length > 0) this.trials.selectAtLeast([...new Set([...quick.values()].flat())]);
    await this.inOrder(mutants, async (mutant, at) => {
      const ids = quick.get(mutant) ?? [];
      const wasTried = this.trials.bench.memory.mutants.has(keyOf([mutant]));
      if (this.mayStart(ids, at < least || wasTried)) this.fates.set(mutant, await this.attempt([mutant], ids));
    });
  }

  /** A start costs more than most tests, so as many run as take no longer than it does. A browser's comes last. */
  private quickestOf(ids: readonly TestId[]): TestId[] {
    const near = new Set(this.near);
    const direct = ids.filter((id) => !this.hasBrowserTest([id]));
    const timed = (direct.length > 0 ? direct : ids).map((id) => ({
      id,
      isNear: near.has(id),
      ms: this.trials.timeOf([id]),
    }));
    let left = this.trials.bench.memory.startMs ?? 0;
    return timed
      .sort((a, b) => +b.isNear - +a.isNear || a.ms - b.ms)
      .slice(0, quickTests.most)
      .flatMap(({ id, ms }, at) => {
        left -= ms;
        return at < quickTests.least || left >= 0 ? id : [];
      });
  }

  /** A test may rely on what another has cached. So a hollow mutant, which is a concern by itself, must meet them all. */
  private async widen(mutant: Mutant, isHollow: boolean, isFirst: boolean): Promise<void> {
    const record = this.recordOf([mutant]);
    const isOwed = isFirst || record.isWidened === true;
    const reaching = [...new Set([...this.reach.testsAt(mutant.probe), ...this.near])];
    let fate: Fate = "survived";
    for (const ids of isHollow ? [reaching, this.every] : [reaching]) {
      if (fate === "killed" || fate === "unbuilt") break;
      if (!this.mayStart(this.unmet([mutant], ids), isOwed)) return;
      record.isWidened = true;
      fate = await this.attempt([mutant], ids);
    }
    this.fates.set(mutant, fate);
  }

  /** Where tests do not pass when picked by name, as when one needs the one before, their files run whole. */
  private async attempt(edits: readonly Edit[], ids: readonly TestId[]): Promise<Fate> {
    const record = this.recordOf(edits);
    if (record.killers) return "killed";
    if (record.isUnbuilt) return "unbuilt";
    const unmet = this.unmet(edits, ids);
    if (unmet.length === 0) return "survived";
    const selection = this.trials.selectAtLeast(unmet);
    const fate = await this.judge(edits, selection);
    return fate === "undecided" && selection.byName ? this.judge(edits, this.trials.select(unmet, true)) : fate;
  }

  /** Only what passes on sound code, under the same selection, can kill. */
  private async judge(edits: readonly Edit[], selection: Selection): Promise<Fate> {
    const { trials } = this;
    const record = this.recordOf(edits);
    const runFor = (usualMs: number): Promise<Trial> =>
      trials.inCopy((copy) => trials.run(copy, edits, selection, { limitMs: limitFor(usualMs) }));
    const expectedMs = this.costOf(selection.ids);
    let trial = await runFor(expectedMs);
    if (trial.ending === "hung") {
      // The machine may have become busy.
      const { milliseconds } = await trials.renewBaseline(selection);
      if (2 * milliseconds > limitFor(expectedMs)) trial = await runFor(milliseconds);
    }
    if (holds(trial)) {
      for (const id of trial.passed) record.passed.add(id);
      return this.unmet(edits, [...selection.ids]).length === 0 ? "survived" : "undecided";
    }
    const sound = await trials.baseline(selection);
    const killer = trial.failed.find((id) => sound.passed.has(id));
    if (killer === undefined && !holds(sound)) return "undecided";
    record.isUnbuilt = killer === undefined && trial.ending === "unbuilt";
    if (record.isUnbuilt) return "unbuilt";
    record.killers = killer === undefined ? [...selection.ids] : [killer];
    return "killed";
  }

  private unmet(edits: readonly Edit[], ids: readonly TestId[]): TestId[] {
    const { passed } = this.recordOf(edits);
    return ids.filter((id) => !passed.has(id));
  }

  private recordOf(edits: readonly Edit[]): MutantRecord {
    const { mutants } = this.trials.bench.memory;
    const record = mutants.get(keyOf(edits)) ?? { passed: new Set() };
    mutants.set(keyOf(edits), record);
    return record;
  }

  private mayStart(ids: readonly TestId[], isOwed: boolean): boolean {
    if (ids.length === 0) return true;
    return !this.isOverdue(ids) && (isOwed || performance.now() - this.started + this.costOf(ids) <= this.allowedMs);
  }

  private isOverdue(ids: readonly TestId[]): boolean {
    const mostMs = this.hasBrowserTest(ids) ? Math.max(mostBrowserSeconds * 1000, this.allowedMs) : Infinity;
    return performance.now() - this.started > Math.min(mostMs, budget.mostSeconds * 1000);
  }

  private hasBrowserTest(ids: readonly TestId[]): boolean {
    return ids.some((id) => this.trials.bench.suite.tests.get(id)?.through);
  }

  /** Tests that ran side by side add up to more than their suite took. */
  private costOf(ids: Iterable<TestId>): number {
    const { suiteMs, bench } = this.trials;
    return (bench.memory.startMs ?? suiteMs) + Math.min(this.trials.timeOf(ids), suiteMs);
  }

  private async inOrder(
    mutants: readonly Mutant[],
    work: (mutant: Mutant, at: number) => Promise<void>,
  ): Promise<void> {
    const inTurn = pLimit(this.trials.atOnce);
    await Promise.all(mutants.map((mutant, at) => inTurn(() => work(mutant, at))));
  }
}

const limitFor = (usualMs: number): number => 3 * usualMs + 1000;

function keyOf(edits: readonly Edit[]): string {
  return hashOf(JSON.stringify(edits.map(({ file, splices }) => [file, splices])));
}
