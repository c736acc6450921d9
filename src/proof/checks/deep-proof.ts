// What testing the tests finds is a concern and never a fault, and is said as a fact that a reviewer can check.
import path from "node:path";
import { count } from "../../formats/figures.js";
import type { Check } from "../../formats/verdict.js";
import { isDocument } from "../../languages/file-types.js";
import { isCode, isTestFile, languages } from "../../languages/index.js";
import type { DeepEvidence } from "../deep/test-the-tests.js";
import type { Evidence } from "../evidence.js";
import { conclude, type ProofCheck } from "./check.js";

export const deepProof: ProofCheck = {
  judge: (evidence) => {
    const { deepEvidence: deep } = evidence;
    return (
      deep && [codeExecuted(deep, evidence), mutantsKilled(deep), codeNotFitted(deep), testsCanFail(deep, evidence)]
    );
  },
};

/** A builder can answer these with better work. */
export const deepChecks = ["code_executed", "mutants_killed", "code_not_fitted", "tests_can_fail"];

const customary = /^(?:main|toString|String|Error|__repr__|__str__|fmt|hashCode|source|description)$/;
const fewestToCount = 4;

/** A change to an old function that brings no test claims nothing, and may be mere upkeep. */
function codeExecuted({ unreached, unexecuted }: DeepEvidence, { addedTests }: Evidence): Check {
  const lines = unexecuted.reduce((sum, one) => sum + one.lines.length, 0);
  const places = unexecuted.slice(0, 5).map(({ file, lines }) => `${file}:${lines.slice(0, 8).join(",")}`);
  return conclude("code_executed", {
    concerns: unreached
      .filter(({ name, isNew }) => !customary.test(name) && (isNew || addedTests.length > 0))
      .map(({ file, line, name, isNew }) => ({
        file,
        line,
        message: `${file}:${line} no test executes ${isNew ? "" : "a changed line of "}\`${name}\``,
      })),
    otherwise:
      lines === 0
        ? "no added line was seen to go unexecuted"
        : `no test executes ${count(lines, "added line")}: ${places.join("; ")}`,
  });
}

function mutantsKilled({ killed, survivors, hollow, leftOut }: DeepEvidence): Check {
  const tried = killed + survivors.length;
  const tell = ({ file, line, says }: DeepEvidence["hollow"][number]) => ({
    file,
    line,
    message: `${file}: with ${says}, every test still passes`,
  });
  const tooFew = tried >= fewestToCount && killed * 2 < tried;
  const check = conclude("mutants_killed", {
    concerns: (tooFew ? survivors : hollow).map(tell),
    otherwise: tried === 0 ? "no mutant was run" : `the tests notice ${killed} of ${count(tried, "mutant")}`,
  });
  const others = tooFew ? [] : survivors.filter(({ says }) => !hollow.some((one) => one.says === says)).slice(0, 3);
  const notes = [...others.map((one) => tell(one).message), ...(leftOut ? [`left out: ${leftOut}`] : [])];
  return { ...check, evidence: [check.evidence, ...notes].join("\n") };
}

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
