import { count, listSome } from "../../formats/figures.js";
import type { DeepFindings } from "../../formats/verdict.js";
import type { Splice } from "../../languages/grammar.js";
import { testsOf } from "../gates/gate.js";
import type { TestId } from "../memory.js";
import type { Tried } from "../stages.js";
import type { ChangedFunction, Source } from "./changed-code.js";
import { type MutantFindings, Mutants, type Survivor } from "./mutants.js";
import { Reach } from "./reach.js";
import { recall, type Suite, suiteOf } from "./trial-memory.js";
import { type Trials, withTrials } from "./trials.js";

/** What running the tests on altered code has shown. */
export interface Experiment extends DeepFindings {
  /** How much we could watch as the tests ran. */
  watched: { functions: number; lines: number };
  /** Functions whose added lines no test executes. */
  unreached: Pick<ChangedFunction, "file" | "line" | "name" | "isNew">[];
  /** Where no test fails on the old code, the added branches that none takes. `within` is the line of their function. */
  untaken: { file: string; line: number; code: string; within: number }[];
  survivors: Survivor[];
  /** What could not be looked at, and why. */
  unexamined: string[];
}

interface ChangedCode {
  sources: readonly Source[];
  functions: readonly ChangedFunction[];
  preambles: ReadonlyMap<string, Splice | undefined>;
}

const neighboursShare = 0.1;

export const notTried = "executed lines and mutants are left out for";

export function noExperiment(...unexamined: string[]): Experiment {
  const watched = { functions: 0, lines: 0 };
  return { watched, unexecuted: [], unreached: [], untaken: [], survivors: [], killed: 0, unexamined };
}

/** Watches the change's own tests first. The rest of the suite runs only for what those leave open. */
export async function experiment(evidence: Tried, code: ChangedCode): Promise<Experiment> {
  const { sources, functions, preambles } = code;
  const { allRuns: runs } = evidence;
  const suite = await suiteOf(runs, evidence);
  if (suite.tests.size === 0) return noExperiment(`${notTried} the change: no test ran and passed`);
  const memory = await recall(evidence, suite, functions);

  return withTrials({ setting: evidence, sources, runs, suite, memory }, async (trials) => {
    const reach = new Reach(trials, functions, preambles);
    const near = ownTests(evidence, suite);
    const mutants = new Mutants(trials, reach, near);
    await reach.watch(withNeighbours(near, trials));
    const tried = await mutants.run(functions);

    const isOpen = (fn: ChangedFunction): boolean => fn.probes.some((probe) => !reach.has(probe));
    const unwatched = functions.filter((fn) => isOpen(fn) && !reach.isKnownFor(fn.file));
    const unseen = reach.unseenOf(functions).filter((fn) => !unwatched.includes(fn));
    const unmarked = await mutants.findUnmarked(unseen);
    const isUnmarked = (fn: ChangedFunction | undefined): boolean =>
      fn !== undefined && (unmarked.includes(fn) || isUnmarked(fn.outer));
    const watched = functions.filter((fn) => !unwatched.includes(fn) && !isUnmarked(fn));

    const leftOut = describeLeftOut(tried);
    const names = (some: ChangedFunction[]): string => listSome(some.map(({ file, name }) => `\`${name}\` in ${file}`));
    const unexamined = [
      unwatched.length > 0 &&
        `executed lines are left out for ${names(unwatched)}: not every test passes while the code is watched`,
      unmarked.length > 0 && `${notTried} ${names(unmarked)}: the tests may run it where it cannot be watched`,
      leftOut && `mutants are left out: ${leftOut}`,
      tried.killed + tried.survivors.length === 0 &&
        !leftOut &&
        "no mutant was run: the lines that tests were seen to execute have none",
    ].filter((note) => typeof note === "string");
    const { killed, survivors } = tried;
    return { ...describeReach(watched, sources, reach), killed, survivors, leftOut, unexamined };
  });
}

/** The tests that are new or fail on the old code. With none, those of the files that changed. */
function ownTests({ addedTests, onOldCode, changes, allRuns }: Tried, suite: Suite): TestId[] {
  const own = [...addedTests, ...[...onOldCode].flatMap(([test, result]) => (result === "fails" ? test : []))];
  const changed = new Set<string | undefined>(changes.map(({ file }) => file));
  const tests = own.length > 0 ? own : testsOf(allRuns).filter(({ file }) => changed.has(file));
  return [...new Set(tests.map(suite.idOf))].filter((id) => suite.tests.has(id));
}

/**
 * What a change's own tests leave open, the old tests beside them mostly settle, and then the whole suite need not be
 * watched. So the closest and quickest of them come along, within a small part of the suite's time.
 */
function withNeighbours(near: readonly TestId[], trials: Trials): TestId[] {
  const { tests } = trials.bench.suite;
  const groupOf = (id: TestId): string => [tests.get(id)?.file, ...(tests.get(id)?.suite ?? [])].join("\0");
  const [own, groups, files] = [
    new Set(near),
    new Set(near.map(groupOf)),
    new Set(near.map((id) => tests.get(id)?.file)),
  ];
  const others = [...tests]
    .filter(([id, { file }]) => files.has(file) && !own.has(id))
    .map(([id]) => ({ id, isClose: groups.has(groupOf(id)), ms: trials.timeOf([id]) }))
    .sort((a, b) => +b.isClose - +a.isClose || a.ms - b.ms);
  let left = neighboursShare * trials.suiteMs;
  const taken = others.filter(({ ms }) => {
    left -= ms;
    return left >= 0;
  });
  return [...near, ...taken.map(({ id }) => id)];
}

function describeReach(
  functions: readonly ChangedFunction[],
  sources: readonly Source[],
  reach: Reach,
): Pick<Experiment, "watched" | "unexecuted" | "unreached" | "untaken"> {
  const isUnreached = ({ isNew, entry, probes }: ChangedFunction): boolean =>
    isNew ? !reach.has(entry) : probes.every((probe) => probe.lines.length === 0 || !reach.has(probe));
  const unreached = functions.filter((fn) => isUnreached(fn) && !(fn.outer && isUnreached(fn.outer)));
  const perFile = sources.map(({ file, text }) => {
    const probes = functions.flatMap((fn) => (fn.file === file ? fn.probes.map((probe) => ({ probe, fn })) : []));
    const missed = probes.filter(({ probe }) => !reach.has(probe));
    const branches = missed.flatMap(({ probe: { branch }, fn }) => (branch ? { ...branch, within: fn.line } : []));
    const outermost = branches.filter((one) => !branches.some(({ start, end }) => start < one.start && one.end <= end));
    return {
      file,
      added: new Set(probes.flatMap(({ probe }) => probe.lines)).size,
      lines: [...new Set(missed.flatMap(({ probe }) => probe.lines))].sort((a, b) => a - b),
      untaken: outermost.map(({ line, start, end, within }) => {
        return { file, line, within, code: text.slice(start, end).split("\n", 1).join() };
      }),
    };
  });
  return {
    watched: { functions: functions.length, lines: perFile.reduce((sum, { added }) => sum + added, 0) },
    unexecuted: perFile.flatMap(({ file, lines }) => (lines.length > 0 ? { file, lines } : [])),
    unreached: unreached.map(({ file, line, name, isNew }) => ({ file, line, name, isNew })),
    untaken: perFile.flatMap(({ untaken }) => untaken),
  };
}

function describeLeftOut({ killed, survivors, late, undecided }: MutantFindings): string | undefined {
  const all = count(killed + survivors.length + late + undecided, "mutant");
  const reasons = [
    ...(late > 0 ? [`${late} of ${all}, for lack of time`] : []),
    ...(undecided > 0 ? [`${undecided} of ${all}, whose tests do not pass apart from the others`] : []),
  ];
  return reasons.join("; ") || undefined;
}
