import { plainLine } from "../../formats/plain-text.js";
import type { Check } from "../../formats/verdict.js";
import { isTestFile, languageOf, listInlineTests } from "../../languages/index.js";
import type { Evidence, OldTest } from "../evidence.js";
import { describeTest, loadFailuresOf, testsOf } from "../gates/gate.js";
import type { Failure } from "../judgement.js";
import { editOfTest } from "../old-tests/find-upkeep.js";
import { outcomeAsWritten, weighOldTests } from "../old-tests/weigh-old-tests.js";
import { findUnloadedSuite } from "../suite/find-unloaded-suite.js";
import { holdsOnlyTests } from "../suite/test-text.js";
import { ownName } from "../suite/tests-named.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";
import { gateFailures } from "./gates-pass.js";

export const oldTestsHold: ProofCheck = { judge: judgeOldTestsHold, blame: blameBroken };

function judgeOldTestsHold(evidence: Evidence): Check | undefined {
  const { oldTests } = evidence;
  if (!oldTests) return undefined;
  const { broken, declared, dropped, unproven, redirected, kept, gutted } = weighOldTests(evidence);
  const about = ({ test }: OldTest, what: string) => ({
    message: describeTest(test) + what,
    file: test.file,
    line: test.line,
  });
  // One test that no longer compiles takes its whole package with it.
  const edited = new Set(broken.filter((old) => editOfTest(old, evidence.changes)));
  const editedFirst = new Set([...edited, ...broken]);
  return conclude("old_tests_hold", {
    faults: [...editedFirst].map((old) =>
      about(
        old,
        `, as the base wrote it, ${plainLine(outcomeAsWritten(old), 200).replace(/;$/, "")}; ${showEdit(old, evidence)}${advise(old, evidence)}`,
      ),
    ),
    concerns: [
      ...declared.map((old) => about(old, ` no longer holds, as declared: ${old.reason}`)),
      ...dropped.map((old) =>
        about(old, ` still holds, but was ${old.now ? "skipped" : "removed or renamed"}; put it back`),
      ),
      ...gutted.map((old) => about(old, " still holds as it was, but has lost its assertions; put them back")),
      ...kept.map((old) =>
        about(
          old,
          old.upkeep === "went_with_code"
            ? " was removed with the code that it tested"
            : " had to follow the code in a call, fake or helper; no expectation was seen to change",
        ),
      ),
      ...unproven.map((old) =>
        about(old, " loads only with the new test settings or helpers, so we cannot prove that it holds"),
      ),
      ...redirected.map((old) =>
        about(old, " now imports other code, and fails on the code that it imported before; check who still uses that"),
      ),
      ...listUnknowable(evidence),
    ],
    otherwise: oldTests.length > 0 ? "no test of the base was broken, bent or dropped" : whyNone(evidence),
  });
}

function whyNone({ baseRuns }: Evidence): string {
  return loadFailuresOf(baseRuns).length > 0 ? "no test of the base loaded there" : "the base has no tests";
}

function showEdit(old: OldTest, { changes }: Evidence): string {
  const edit = editOfTest(old, changes);
  if (!edit) return "";
  return `it had \`${plainLine(edit.was, 120)}\`${edit.is ? ` and now has \`${plainLine(edit.is, 120)}\`` : ""}; `;
}

function advise({ test, now }: OldTest, { contract, sprint }: Evidence): string {
  if (test.status === "failed" && now?.status !== "passed" && !sprint) {
    return "it failed on the base too: mend the code, or run `specproof init --record-failures` on the base and commit";
  }
  const trailer = `in a commit trailer, \`Tests-Changed: ${plainLine(ownName(test), 200)}: <reason>\``;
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
      };
    });
}
