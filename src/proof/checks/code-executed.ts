import { count } from "../../formats/figures.js";
import { plainLine } from "../../formats/plain-text.js";
import type { Check } from "../../formats/verdict.js";
import type { Experiment } from "../deep/experiment.js";
import type { Evidence } from "../evidence.js";
import { conclude, type ProofCheck } from "./check.js";

export const codeExecuted: ProofCheck = {
  judge: (evidence) => evidence.deepEvidence && judgeExecution(evidence.deepEvidence, evidence),
};

const customary = /^(?:main|toString|String|Error|__repr__|__str__|fmt|hashCode|source|description)$/;

/**
 * A change to an old function that brings no test claims nothing, and may be mere upkeep. But where no test shows the
 * change, it ought to keep the behaviour, and an added branch that no test takes is a sign that it does not.
 */
export function judgeExecution(
  { watched, unreached, unexecuted, untaken }: Experiment,
  { addedTests }: Pick<Evidence, "addedTests">,
): Check | undefined {
  if (watched.functions === 0) return undefined;
  const functions = unreached.filter(({ name, isNew }) => !customary.test(name) && (isNew || addedTests.length > 0));
  const branches = untaken.filter(
    ({ file, within }) => !functions.some((fn) => fn.file === file && fn.line === within),
  );
  const missed = unexecuted.reduce((sum, { lines }) => sum + lines.length, 0);
  const places = unexecuted.slice(0, 5).map(({ file, lines }) => `${file}:${lines.slice(0, 8).join(",")}`);
  const seen = `the tests execute ${watched.lines - missed} of ${count(watched.lines, "added line")} in ${count(watched.functions, "function")}`;
  return conclude("code_executed", {
    concerns: [
      ...functions.map(({ file, line, name, isNew }) => ({
        file,
        line,
        message: `${file}:${line} no test executes ${isNew ? "" : "a changed line of "}\`${name}\``,
      })),
      ...branches.map(({ file, line, code }) => ({
        file,
        line,
        message: `${file}:${line} no test takes the added branch to \`${plainLine(code, 100)}\``,
      })),
    ],
    otherwise: missed === 0 ? seen : `${seen}, and not ${places.join("; ")}`,
  });
}
