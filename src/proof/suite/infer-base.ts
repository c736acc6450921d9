import { isCode, isTestFile, languageOf, listInlineTests } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import { tryGit } from "../../workspace/git.js";
import { type Change, listTree } from "../../workspace/list-changes.js";
import { linkTests } from "../criteria/link-tests.js";
import { readSpecComments } from "../criteria/read-spec-comments.js";
import { failuresOf } from "../gates/failures-of.js";
import { filesOf, type GateRun, loadFailuresOf, type Rules, ranNoTest, suiteRunsOf, testsOf } from "../gates/gate.js";
import { hasTestFile, suitesOf } from "../gates/suites.js";
import { findEditedTests, runAsWritten } from "../old-tests/run-as-written.js";
import type { Subject } from "../stages.js";
import { pairTests } from "./pair-tests.js";
import { sideBySide, withCopy } from "./with-copy.js";

/** By file, a part of each declared test's name. It is empty where the name is computed. */
type Declared = ReadonlyMap<string, string[]>;

/**
 * A test of the base that passes on the new code, as the base wrote it, holds whatever it did before. So the base is
 * run only for the files of which that cannot be said. This gives the function that turns the change's runs into the
 * base's. Either is undefined where the base's whole suite has to run.
 */
export async function prepareInference(
  subject: Subject & { rules: Rules },
): Promise<((runs: Promise<GateRun[]>) => Promise<GateRun[] | undefined>) | undefined> {
  const { root, base, changes, harnessEdits, writtenRules, rules } = subject;
  const suites = suitesOf(writtenRules);
  const isUsual = JSON.stringify(suites) === JSON.stringify(suitesOf(rules)) && suites.every(({ runner }) => runner);
  if (!isUsual || suites.length === 0 || harnessEdits.length > 0) return undefined;
  const [declared, onBase] = await Promise.all([listDeclared(root, base), listTree(root, base)]);
  if (!suites.every((suite) => hasTestFile(suite, [...declared.keys()]))) return undefined;

  const edits = await findEditedTests(subject, new Set(declared.keys()));
  const rerun = [...declared.keys()].filter((file) => edits.affects(file));
  const [existed, changed] = [new Set(onBase), new Set(changes.map(({ file }) => file))];
  // Tests may also be written in a way, or lie in a place, that is not known to us.
  const mayHaveLostTests = changes.flatMap(({ file, before }) => {
    if (before === undefined || !languageOf(file) || declared.has(file)) return [];
    const holdsTests =
      listInlineTests(file, before).length > 0 || before.split("\n").some((line) => declarationIn(line)?.[2]);
    return holdsTests || (isTestFile(file) && !isSupport.test(file)) ? file : [];
  });

  return async (change) => {
    const asWritten = rerun.length > 0 ? runAsWritten(subject, edits.testFiles, rerun) : Promise.resolve([]);
    const [runs, reruns] = await sideBySide(change, asWritten);
    const isSilent = suiteRunsOf(runs).some(({ tests }) => !tests) || testsOf(runs).some(({ file }) => !file);
    if (isSilent || failuresOf(runs, rules.knownFailures).length > 0) return undefined;

    const kept = testsOf(runs).filter(({ file = "" }) => existed.has(file) && !rerun.includes(file));
    const tests = [...kept, ...testsOf(besides(kept, reruns))];
    const isDoubtful = ({ status, file = "" }: TestResult): boolean =>
      status === "failed" || (changed.has(file) && !rerun.includes(file));
    const unsure = [...tests.filter(isDoubtful), ...(await listClaimed(subject, tests))];
    const doubtful = new Set([
      ...[...unsure, ...loadFailuresOf([...runs, ...reruns])].flatMap(({ file }) => file ?? []),
      ...listIncomplete(declared, tests, changes.some(takesDataAway)),
      ...mayHaveLostTests,
    ]);
    const skipped = tests.filter(({ status }) => status === "skipped");
    const mustRun = (): string[] => [...doubtful].filter((file) => existed.has(file));
    if (mustRun().length > 0 || !(await areSkippedOnBase(subject, skipped)))
      for (const { file = "" } of skipped) doubtful.add(file);
    const seen = await runOnBase(subject, mustRun());
    if (seen.some(({ outcome, tests }) => outcome !== "passed" && (outcome !== "failed" || !tests))) return undefined;

    const assumed = tests.filter(({ file = "" }) => !doubtful.has(file));
    const inferred = suiteRunsOf(runs).map((run): GateRun => {
      const own = assumed.filter(({ ranIn }) => ranIn === run.tests?.[0]?.ranIn);
      return { ...run, outcome: "passed", tests: own, loadFailures: [] };
    });
    const all = [...inferred, ...besides(assumed, seen)].filter((run) => !ranNoTest(run) || run.tests?.length);
    return all.every(ranNoTest) ? undefined : all;
  };
}

/** A runner may run more files than it was asked to, and no test is to be counted twice. */
function besides(known: readonly TestResult[], runs: readonly GateRun[]): GateRun[] {
  const files = new Set(known.map(({ file }) => file));
  return suiteRunsOf(runs).map((run) => ({ ...run, tests: run.tests?.filter(({ file }) => !files.has(file)) }));
}

const declarations = [
  /(?:^|[)>{;&]|await )\s*(?:test|it|specify)(?:\.\w+)*\(\s*(?:(["'`])((?:\\.|(?!\1).)*)\1)?/,
  /^\s*(?:async )?(def) (test\w*)/,
  /^(func) (Test\w*)\(\w+ \*testing\.T\)/,
];
const isSupport = /conftest|helper|util|fixture|factor|mock|set-?up|__init__/i;
/** What a runner fills in or spells otherwise. */
const unfixed = /\$\{.*\}|\\.|%\w|\$\w+/;

const declarationIn = (line: string): RegExpExecArray | null | undefined =>
  declarations.map((pattern) => pattern.exec(line.slice(0, 1000))).find(Boolean);

/** Taking something for a test that is none only costs a run of its file. */
async function listDeclared(root: string, base: string): Promise<Declared> {
  const opening = "(^|[^.[:alnum:]_])(test|it|specify)[.(]|def test|func Test";
  const { stdout } = await tryGit(root, [
    "grep",
    "-zIE",
    "--no-full-name",
    "--no-line-number",
    "--no-column",
    "--no-color",
    "-e",
    opening,
    base,
    "--",
  ]);
  const declared = new Map<string, string[]>();
  for (const line of stdout.toString().split("\n")) {
    const [place = "", text = ""] = line.split("\0");
    const file = place.slice(base.length + 1);
    const found = declarationIn(text);
    if (!found || !isTestFile(file) || !languageOf(file)) continue;
    const [longest = ""] = (found[2] ?? "").split(unfixed).sort((a, b) => b.length - a.length);
    if (!declared.get(file)?.push(longest.trim())) declared.set(file, [longest.trim()]);
  }
  return declared;
}

/** A test that belongs to a criterion may have been failing, in wait for this change. */
async function listClaimed(subject: Subject, tests: TestResult[]): Promise<TestResult[]> {
  if (!subject.criteria?.length || subject.changes.length === 0) return [];
  const comments = await readSpecComments(subject, tests, subject.changes);
  return [...linkTests(subject, { tests, newTests: tests, comments }).tests.values()].flat();
}

const isProseOrSettings = /(^|\/)(\.|package\.json$|pyproject\.toml$|go\.(mod|sum)$)|[.-]lock\b|\.(md|rst)$/;

function takesDataAway({ file, status, before, after }: Change): boolean {
  if (status === "added" || isCode(file) || isTestFile(file)) return false;
  if (status === "deleted") return true;
  const kept = new Set(after?.split("\n"));
  return !isProseOrSettings.test(file) && (before?.split("\n").some((line) => !kept.has(line)) ?? true);
}

/**
 * The files that declare a test for which there is no result. A declaration that makes its tests from data does not say
 * how many, so with `lostData` nothing vouches for its file.
 */
function listIncomplete(declared: Declared, tests: readonly TestResult[], lostData: boolean): string[] {
  const names = new Map<string | undefined, string[]>();
  for (const { file, fullName } of tests) if (!names.get(file)?.push(fullName)) names.set(file, [fullName]);
  return [...declared].flatMap(([file, parts]) => {
    const ran = names.get(file) ?? [];
    const text = ran.join("\n");
    const isSpeltOut = (part: string): boolean => part !== "" && ran.some((name) => name.endsWith(part));
    if (lostData && (ran.length > parts.length || !parts.every(isSpeltOut))) return file;
    return ran.length >= parts.length && parts.every((part) => text.includes(part)) ? [] : file;
  });
}

/** The new code may be why a test is skipped. Asking for these tests alone spares the rest of their files. */
async function areSkippedOnBase(subject: Subject, skipped: TestResult[]): Promise<boolean> {
  const seen = testsOf(await runOnBase(subject, filesOf(skipped) ?? [], skipped));
  const twins = pairTests(skipped, seen);
  return skipped.every((test) => twins.get(test)?.status === "skipped");
}

async function runOnBase(subject: Subject, only: string[], tests?: TestResult[]): Promise<GateRun[]> {
  if (only.length === 0) return [];
  subject.onStage?.("Running some tests on the base");
  const setting = { ...subject, rules: subject.writtenRules };
  return withCopy(setting, { tree: subject.base }, ({ run }) => run({ only, tests, retry: !tests }));
}
