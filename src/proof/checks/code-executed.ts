import { count } from "../../formats/figures.js";
import type { Check } from "../../formats/verdict.js";
import type { DeepEvidence } from "../deep/test-the-tests.js";
import type { Evidence } from "../evidence.js";
import { conclude, type ProofCheck } from "./check.js";

export const codeExecuted: ProofCheck = {
  judge: (evidence) => evidence.deepEvidence && judge(evidence.deepEvidence, evidence),
};

const customary = /^(?:main|toString|String|Error|__repr__|__str__|fmt|hashCode|source|description)$/;

/** A change to an old function that brings no test claims nothing, and may be mere upkeep. */
function judge({ unreached, unexecuted }: DeepEvidence, { addedTests }: Evidence): Check {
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
