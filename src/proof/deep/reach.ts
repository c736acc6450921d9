import { lstatSync, rmdirSync, unlinkSync } from "node:fs";
import path from "node:path";
import type { Splice } from "../../languages/grammar.js";
import type { TestResult } from "../../runners/runner.js";
import { namesIn } from "../../workspace/lock.js";
import type { TestId } from "../memory.js";
import { type ChangedFunction, markSlot, type Probe } from "./changed-code.js";
import { type Edit, holds, type Selection, type Trial, type Trials } from "./trials.js";

const marksFolder = ".specproof-marks";
/** A runner's clock and a probe's pause between two marks are this far off at most. */
const slackMs = 3;

/** Marks that were left at some time between two looks. */
interface Look {
  from: number;
  to: number;
  marks: string[];
}

/**
 * Which tests reach each probe. A probe only leaves a mark, in any language and any process. We take the marks away as
 * they come, and put each down to the tests that were running then.
 */
export class Reach {
  private readonly marks: Map<Probe, string>;
  /** Files whose probes broke the tests, and were taken out. */
  private readonly unwatchable = new Set<string>();
  /** The tests that then passed. They are not remembered, since the next verdict would not know what they were spared. */
  private watchedInPart: TestId[] = [];
  private completion?: Promise<void>;

  constructor(
    private readonly trials: Trials,
    private readonly functions: readonly ChangedFunction[],
    private readonly preambles: ReadonlyMap<string, Splice | undefined>,
  ) {
    this.marks = new Map(functions.flatMap(({ probes }) => probes).map((probe, at) => [probe, `specproof-${at}`]));
  }

  has(probe: Probe): boolean {
    return this.sightingsOf(probe).size > 0;
  }

  /** The outermost of these functions that no test has been seen to enter. */
  unseenOf(functions: readonly ChangedFunction[]): ChangedFunction[] {
    return functions.filter(({ entry, outer }) => !this.has(entry) && (outer === undefined || this.has(outer.entry)));
  }

  testsAt(probe: Probe): TestId[] {
    return [...new Set([...this.sightingsOf(probe)].flat())];
  }

  /** Whether every test has been seen to pass with this file probed, so that no mark means that none came by. */
  isKnownFor(file: string): boolean {
    return !this.unwatchable.has(file) && this.unwatched().length === 0;
  }

  async watch(ids: readonly TestId[]): Promise<void> {
    const unwatched = ids.filter((id) => !this.trials.bench.memory.watched.has(id));
    if (unwatched.length > 0) await this.watchBuilt(this.trials.select(unwatched), () => false);
  }

  /** Watches the rest of the suite, once. */
  complete(): Promise<void> {
    this.completion ??= this.watchRest();
    return this.completion;
  }

  private async watchRest(): Promise<void> {
    if (this.unwatched().length === 0) return;
    const lacksMarks = (): boolean => this.functions.some(({ entry }) => !this.has(entry));
    const { implicated } = await this.watchBuilt(this.trials.select(this.unwatched(), true), lacksMarks);
    const probed = new Set(this.functions.map(({ file }) => file));
    const suspects = new Set(implicated.filter((file) => probed.has(file)));
    if (this.unwatched().length === 0 || suspects.size === 0 || suspects.size === probed.size) return;
    for (const file of suspects) this.unwatchable.add(file);
    const watched = new Set(this.trials.bench.memory.watched);
    await this.watchOnce(this.trials.select(this.unwatched(), true));
    this.watchedInPart = [...this.trials.bench.memory.watched].filter((id) => !watched.has(id));
    for (const id of this.watchedInPart) this.trials.bench.memory.watched.delete(id);
  }

  private unwatched(): TestId[] {
    const { suite, memory } = this.trials.bench;
    const inPart = new Set(this.watchedInPart);
    return [...suite.tests.keys()].filter((id) => !memory.watched.has(id) && !inPart.has(id));
  }

  /** Most suites run the sources, and then building is a waste. So it is tried last, and kept only if it shows more. */
  private async watchBuilt(selection: Selection, lacksMarks: () => boolean): Promise<Trial> {
    const { memory, runs } = this.trials.bench;
    const plain = await this.watchOnce(selection);
    const canBuild = !memory.builds && runs.some(({ gate }) => gate.name === "build");
    if (!canBuild || (holds(plain) && !lacksMarks())) return plain;
    const seen = (): number => [...this.marks.keys()].filter((probe) => this.has(probe)).length;
    const before = seen();
    // Tests that ran a stale build have shown nothing, though they passed.
    const again = holds(plain) ? this.trials.select([...this.trials.bench.suite.tests.keys()]) : selection;
    const built = await this.watchOnce(again, true);
    memory.builds = seen() > before || (holds(built) && !holds(plain));
    return memory.builds ? built : plain;
  }

  private async watchOnce(selection: Selection, builds?: boolean): Promise<Trial> {
    const { memory } = this.trials.bench;
    const looks: Look[] = [];
    const trial = await this.trials.inCopy(async (copy) => {
      const folder = path.join(copy.folder, marksFolder);
      const stop = collectMarks(folder, Math.max(5, this.trials.suiteMs / 2000), looks);
      const files = { [`${marksFolder}/.keep`]: "" };
      return this.trials.run(copy, this.probesInto(folder), selection, { builds, files }).finally(stop);
    });

    const everyTest = [...selection.ids];
    for (const look of looks) {
      const running = this.runningDuring(look, trial.results);
      // While no test runs, code is loaded or set up for any of them.
      const ids = running.length > 0 ? running : everyTest;
      for (const mark of look.marks) memory.sightings.set(mark, (memory.sightings.get(mark) ?? new Set()).add(ids));
    }
    for (const id of trial.passed) memory.watched.add(id);
    if (holds(trial)) {
      void this.trials.renewBaseline(selection, trial);
      memory.startMs ??= Math.max(trial.milliseconds - this.trials.timeOf(trial.passed), trial.milliseconds / 10);
    }
    return trial;
  }

  private runningDuring({ from, to }: Look, results: readonly TestResult[]): TestId[] {
    const { suite } = this.trials.bench;
    const running = results.filter(({ status, during = [from, to] }) => {
      return status !== "skipped" && during[0] <= to + slackMs && during[1] >= from - slackMs;
    });
    const ids = running.map(suite.idOf);
    return ids.every((id) => suite.tests.has(id)) ? ids : [];
  }

  private probesInto(folder: string): Edit[] {
    const files = new Set(this.functions.map(({ file }) => file).filter((file) => !this.unwatchable.has(file)));
    return [...files].map((file) => {
      const probes = this.functions.flatMap((fn) => (fn.file === file ? fn.probes : []));
      const opens = probes.map((probe) => {
        const mark = JSON.stringify(path.join(folder, this.marks.get(probe) ?? ""));
        return { ...probe.open, text: probe.open.text.replaceAll(`"${markSlot}"`, () => mark) };
      });
      // Where several end at one place, the innermost closes first.
      const closes = probes.flatMap(({ close }) => close ?? []).toReversed();
      return { file, splices: [...closes, ...opens, ...[this.preambles.get(file) ?? []].flat()] };
    });
  }

  private sightingsOf(probe: Probe): ReadonlySet<readonly TestId[]> {
    return this.trials.bench.memory.sightings.get(this.marks.get(probe) ?? "") ?? new Set();
  }
}

/** Takes marks away as they appear, until the function that it gives is called. */
function collectMarks(folder: string, everyMs: number, looks: Look[]): () => void {
  let from = Date.now();
  const look = (): void => {
    const began = Date.now();
    const marks = namesIn(folder).filter((name) => /^specproof-\d+$/.test(name));
    for (const mark of marks) takeAway(path.join(folder, mark));
    if (marks.length > 0) looks.push({ from, to: Date.now(), marks });
    from = began;
  };
  const timer = setInterval(look, everyMs);
  return () => {
    clearInterval(timer);
    look();
  };
}

function takeAway(mark: string): void {
  try {
    (lstatSync(mark).isDirectory() ? rmdirSync : unlinkSync)(mark);
  } catch {
    // Then it is seen again, which only puts it down to more tests.
  }
}
