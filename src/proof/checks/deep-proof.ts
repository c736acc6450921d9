// What testing the tests finds is a concern and never a fault, and is said as a fact that a reviewer can check.
import path from "node:path";
import type { Check } from "../../formats/verdict.js";
import { isDocument } from "../../languages/file-types.js";
import { isCode, isTestFile, languages } from "../../languages/index.js";
import type { DeepEvidence } from "../deep/test-the-tests.js";
import type { Evidence } from "../evidence.js";
import { conclude, type ProofCheck } from "./check.js";

export const deepProof: ProofCheck = {
  judge: (evidence) => {
    const { deepEvidence: deep } = evidence;
    return deep && [codeNotFitted(deep), testsCanFail(deep, evidence)];
  },
};

/** A builder can answer these with better work. */
export const deepChecks = ["code_executed", "mutants_killed", "code_not_fitted", "tests_can_fail"];

function codeNotFitted({ fitted }: DeepEvidence): Check {
  return conclude("code_not_fitted", {
    concerns: fitted,
    otherwise: "no added code was seen to be fitted to its tests",
  });
}

function testsCanFail({ weakTests }: DeepEvidence, { changes }: Evidence): Check {
  const changesCode = changes.some(({ file }) => isCode(file) && !isTestFile(file));
  const golden = changes.filter(({ file, status, before, after }) => {
    const name = path.posix.basename(file);
    const isOther = isCode(file) || isTestFile(file) || languages.some(({ manifests }) => manifests.test(name));
    const saysSo = /(^|[/._-])(expected|goldens?|snapshots?|baselines?|approved|fixtures?)([/._-]|$)/i.test(file);
    // Lines that are only added are new cases, and bend no old one.
    const kept = new Set(after?.split("\n"));
    if (before?.split("\n").every((line) => kept.has(line))) return false;
    return status === "modified" && !isOther && saysSo && !(isDocument(file) && /^docs?\//.test(file));
  });
  return conclude("tests_can_fail", {
    concerns: [
      ...weakTests,
      ...(changesCode ? golden : []).map(({ file }) => ({
        file,
        message: `${file} looks like expected output, and changed with the code; read its diff`,
      })),
    ],
    otherwise: "no added test was seen to be unable to fail",
  });
}
