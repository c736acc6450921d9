import type { Check } from "../formats/verdict.js";
import { testBlamer } from "./blame-test.js";
import { judgeCriteria } from "./criteria/judge-criteria.js";
import { weighCriteria } from "./criteria/weigh-criteria.js";
import type { Evidence } from "./evidence.js";
import { failuresOf } from "./gates/failures-of.js";
import { ranNoTest } from "./gates/summarise-run.js";
import { isTestFile } from "./is-test-file.js";
import type { Failure } from "./judgement.js";
import { outcomeAsWritten, weighOldTests } from "./old-tests/weigh-old-tests.js";
import { findPlaceholders } from "./source/find-placeholders.js";

/** What a repair has to mend. Tests are blamed for proving nothing only once all of them load and pass. */
export function listFailures(evidence: Evidence, checks: readonly Check[]): Failure[] {
  const failed = checks.filter(({ status }) => status === "FAIL");
  if (failed.length === 0) return [];
  const inGates = gateFailures(evidence);
  const failures = [
    ...inGates,
    ...brokenOldTests(evidence, inGates),
    ...placeholders(evidence),
    ...evidence.linksOut.map(linkOut),
    ...(inGates.length === 0 ? unproven(evidence) : []),
  ];
  return failures.length > 0 ? failures : failed.map(({ evidence: output }) => ({ kind: "code", files: [], output }));
}

function linkOut(file: string): Failure {
  return { kind: "code", files: [file], output: `${file} is a link out of the project. Put the file itself there.` };
}

function gateFailures({ runs, rules, changes, files, criteria = [] }: Evidence): Failure[] {
  // With criteria, a suite with no test is told better by naming the tests that it lacks.
  const telling = runs.filter((run) => !(criteria.length > 0 && ranNoTest(run) && run.outcome !== "timed_out"));
  const liesInTest = testBlamer(changes, files);
  return failuresOf(telling, rules.knownFailures).map((failure) => ({
    ...failure,
    kind: liesInTest(failure) ? "test_does_not_load" : failure.kind,
  }));
}

function brokenOldTests(evidence: Evidence, reported: readonly Failure[]): Failure[] {
  const told = new Set(reported.map(({ test, files }) => test ?? files[0]));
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

function placeholders({ changes }: Evidence): Failure[] {
  return findPlaceholders(changes)
    .filter(({ mayBeMeant }) => !mayBeMeant)
    .map(({ file, line, text }) => ({
      kind: "code",
      files: [file],
      output: `${file}:${line} is a placeholder. Write the code that it stands for: ${text}`,
    }));
}

function unproven(evidence: Evidence): Failure[] {
  const files = evidence.criteriaChanges
    .filter(({ file, status }) => status !== "deleted" && isTestFile(file))
    .map(({ file }) => file);
  return weighCriteria(judgeCriteria(evidence)).faults.map(({ result }) => ({
    kind: result.state === "failed" ? "code" : "test_proves_nothing",
    test: result.tests[0],
    files,
    output: `${result.id} (${result.text}) is not proven: ${result.evidence}`,
  }));
}
