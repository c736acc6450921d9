import { count } from "../../formats/figures.js";
import { plainLine } from "../../formats/plain-text.js";
import type { Check } from "../../formats/verdict.js";
import { isTestFile, languageOf, listInlineTests } from "../../languages/index.js";
import type { TestResult } from "../../runners/runner.js";
import type { Evidence } from "../evidence.js";
import { describeTest, loadFailuresOf, testsOf } from "../gates/gate.js";
import type { Failure } from "../judgement.js";
import { outcomeAsWritten, weighOldTests } from "../old-tests/weigh-old-tests.js";
import type { OldTest } from "../stages.js";
import { findUnloadedSuite } from "../suite/find-unloaded-suite.js";
import { groupRows } from "../suite/pair-tests.js";
import { holdsOnlyTests } from "../suite/test-text.js";
import { ownName } from "../suite/tests-named.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";
import { gateFailures } from "./gates-pass.js";

export const oldTestsHold: ProofCheck = { judge: judgeOldTestsHold, blame: blameBroken };

function judgeOldTestsHold(evidence: Evidence): Check | undefined {
  const { oldTests } = evidence;
  if (!oldTests) return undefined;
  const { broken, declared, dropped, unproven, redirected, kept, gutted, regenerated, bystanders } =
    weighOldTests(evidence);
  const rowsOf = groupRows(oldTests.map(({ test }) => test));
  const tell = <Old extends OldTest>(some: readonly Old[], reasonOf: (old: Old) => string) =>
    findingsOf(some, reasonOf, rowsOf);
  const editedFirst = broken.toSorted((a, b) => +!a.edit?.shown - +!b.edit?.shown);
  const faults = tell(editedFirst, (old) => {
    const outcome = plainLine(outcomeAsWritten(old), 200).replace(/;$/, "");
    return `, as the base wrote it, ${outcome}; ${showEdit(old)}${advise(old, evidence)}`;
  });
  const aside = declared.length > 0 ? ", other than declared ones that only this branch has" : "";
  const check = conclude("old_tests_hold", {
    faults,
    concerns: [
      ...tell(
        declared.filter(({ test }) => !evidence.unapplied?.has(test)),
        ({ reason }) => ` no longer holds, as declared: ${reason}`,
      ),
      ...tell(dropped, ({ now, edit: { renamedTo } = {} }) => {
        if (now) return " still holds, but was skipped; put it back";
        return renamedTo === undefined
          ? " still holds, but was removed or renamed; unless another test took its place, put it back"
          : ` still holds, and seems to be named "${plainLine(renamedTo, 80)}" now`;
      }),
      ...tell(gutted, ({ edit: { lost } = {} }) => {
        const some = lost && lost.count < lost.of ? "some of " : "";
        return ` still holds as it was, but has lost ${some}its assertions; put them back`;
      }),
      ...tell(regenerated, ({ goldenFiles = [] }) => {
        const files = goldenFiles.slice(0, mostNamed).join(", ");
        return ` fails with the old content of ${files}, which changed with the code; read that diff`;
      }),
      ...tell(kept, ({ upkeep }) =>
        upkeep === "went_with_code"
          ? " was removed with the code that it tested"
          : " had to follow the code in a call, fake or helper; no expectation was seen to change",
      ),
      ...tell(unproven, () => " loads only with the new test settings or helpers, so we cannot prove that it holds"),
      ...tell(
        redirected,
        () => " now imports other code, and fails on the code that it imported before; check who still uses that",
      ),
      ...listUnknowable(evidence),
    ],
    otherwise: oldTests.length > 0 ? `no test of the base was broken, bent or dropped${aside}` : whyNone(evidence),
  });
  if (bystanders.length === 0) return check;
  const others = count(new Set(bystanders.map(({ test }) => rowsOf.get(test))).size, "unedited test");
  return { ...check, evidence: `${check.evidence}\n${others} could be compiled only with these edits, and passed` };
}

const mostNamed = 3;

/** One finding for each reason. A test's rows and subtests count as that test, which is told by its first reason. */
function findingsOf<Old extends OldTest>(
  some: readonly Old[],
  reasonOf: (old: Old) => string,
  rowsOf: ReadonlyMap<TestResult, TestResult[]>,
): { message: string; file?: string; line?: number }[] {
  const byReason = new Map<string, TestResult[]>();
  const byTest = new Map<TestResult[] | undefined, Old[]>();
  for (const old of some) byTest.set(rowsOf.get(old.test), [...(byTest.get(rowsOf.get(old.test)) ?? []), old]);
  for (const rows of byTest.values()) {
    // A parent that fails only through a subtest has no words of its own.
    const telling = rows.find(({ asWritten }) => asWritten?.output) ?? outermost(rows);
    const reason = reasonOf(telling);
    byReason.set(reason, [...(byReason.get(reason) ?? []), telling.test]);
  }
  return [...byReason].flatMap(([reason, [first, ...others]]) => {
    if (!first) return [];
    const named = others.slice(0, mostNamed).map(({ fullName }) => `"${plainLine(fullName, 80)}"`);
    const more = others.length > mostNamed ? ` and ${others.length - mostNamed} more` : "";
    const likewise = others.length > 0 ? `. Likewise ${named.join(", ")}${more}` : "";
    return { message: describeTest(first) + reason + likewise, file: first.file, line: first.line };
  });
}

const outermost = <Old extends OldTest>(rows: Old[]): Old =>
  rows.reduce((best, old) => (old.test.suite.length < best.test.suite.length ? old : best));

function whyNone({ baseRuns }: Evidence): string {
  return loadFailuresOf(baseRuns).length > 0 ? "no test of the base loaded there" : "the base has no tests";
}

function showEdit(old: OldTest): string {
  const edit = old.edit?.shown;
  if (!edit) return "";
  const { was, is = "" } = edit;
  // Long lines are quoted from shortly before they differ.
  const same = was.split("").findIndex((letter, at) => letter !== is[at]);
  const from = Math.max((same < 0 ? was.length : same) - 80, 0);
  const quote = (line: string): string => `\`${from > 0 ? "…" : ""}${plainLine(line.slice(from), 120)}\``;
  return `it had ${quote(was)}${is ? ` and now has ${quote(is)}` : ""}; `;
}

function advise({ test, now, asWritten, edit }: OldTest, { contract, sprint }: Evidence): string {
  if (test.status === "failed" && now?.status !== "passed" && !sprint) {
    return "it failed on the base too: mend the code, or run `specproof init --record-failures` on the base and commit";
  }
  // Tests that merely went down with their file share one piece of advice.
  const name = asWritten || edit?.shown ? ownName(test) : (test.file ?? ownName(test));
  const trailer = `in a commit trailer, \`Tests-Changed: ${plainLine(name, 200)}: <reason>\``;
  return `mend the code, or declare the test ${contract || sprint ? "under tests_changed" : trailer}`;
}

/** Where the old tests could not be run as they were written, and why. */
function listUnknowable({
  oldTests = [],
  baseRuns,
  baseRules,
  changes,
}: Evidence): { message: string; file?: string }[] {
  const touched = new Set(changes.map(({ file }) => file));
  const seen = new Set(oldTests.map(({ test }) => test.file));
  const suiteFiles = new Set(testsOf(baseRuns).map(({ file }) => file));
  const about = (file: string, why: string) => ({
    file,
    message: `cannot prove that the old tests of ${file} hold: ${why}`,
  });

  const unrun = baseRuns.filter(
    ({ gate, outcome }) => /^(missing|timed_out)$/.test(outcome) && (gate.name === "test" || baseRuns.length === 1),
  );
  const unloaded = loadFailuresOf(baseRuns).filter(({ file }) => touched.has(file) && !seen.has(file));
  const mixed = changes.filter((change) => {
    const { file, before, after } = change;
    if (isTestFile(file) || holdsOnlyTests(change, suiteFiles)) return false;
    const was = listInlineTests(file, before);
    if (was.length === 0) return suiteFiles.has(file);
    // Python's doctests run only where the project asks for them.
    const mayHaveRun = suiteFiles.has(file) || suiteFiles.has(undefined) || languageOf(file)?.tests.inlineIsUsual;
    const kept = new Set(listInlineTests(file, after));
    return mayHaveRun && !was.every((test) => kept.has(test));
  });
  const why = findUnloadedSuite(baseRuns, baseRules);
  return [
    ...(why === undefined
      ? []
      : [{ message: `none of the base's tests loads there, so nothing is known to have held: ${why}` }]),
    ...unrun.map(({ gate, outcome }) => {
      const what = outcome === "missing" ? "cannot run" : "does not end in time";
      return { message: `cannot prove that the old tests hold: on the base, \`${gate.command}\` ${what}` };
    }),
    ...unloaded.map(({ file }) => about(file, "as it was, it does not load")),
    ...mixed.map(({ file }) =>
      about(file, "they were edited in the same file as the code; read that part of the diff"),
    ),
  ];
}

function blameBroken(evidence: Evidence): Failure[] {
  const told = new Set(gateFailures(evidence).map(({ test, files }) => test ?? files[0]));
  const gateFailed = told.has(undefined);
  return weighOldTests(evidence)
    .broken.filter(({ test }) => !told.has(test.fullName) && !told.has(test.file))
    .filter(({ asWritten, loadFailure }) => asWritten || loadFailure || !gateFailed)
    .map((old) => {
      const implicated = old.asWritten?.implicated ?? old.loadFailure?.implicated ?? [];
      return {
        kind: "code",
        test: old.test.fullName,
        asWritten: true,
        files: [...new Set([old.test.file ?? [], implicated].flat())],
        output: `This test must still pass as it was written before the change, but it ${outcomeAsWritten(old)}`,
        ...(old.asWritten?.page && { page: old.asWritten.page }),
      };
    });
}
