import { isCode, isTestFile } from "../../languages/index.js";
import type { Evidence } from "../evidence.js";
import { conclude, type ProofCheck } from "./check.js";

const maxNamed = 5;

/** With no spec, says which tests show the change. That none does is no objection: a refactor is honest. */
export const changeProven: ProofCheck = {
  judge(evidence) {
    const { criteria, changes, oldTests, onOldCode } = evidence;
    if (criteria || !oldTests || !changes.some(({ file }) => isCode(file) && !isTestFile(file))) return undefined;
    const proving = listProving(evidence);
    const named = proving.slice(0, maxNamed).map((name) => `"${name}"`);
    const more = proving.length > maxNamed ? ` and ${proving.length - maxNamed} more` : "";
    const untried = [...onOldCode.values()].some((result) => /^(?:does_not|in_source)/.test(result));
    const none = untried
      ? "its tests cannot run on the old code, so none is shown to notice the change"
      : "no added or changed test notices the change to the code";
    return conclude("change_proven", {
      otherwise: proving.length > 0 ? `failing on the old code: ${named.join(", ")}${more}` : none,
    });
  },
};

export function listProving({ onOldCode }: Evidence): string[] {
  return [...new Set([...onOldCode].filter(([, result]) => result === "fails").map(([test]) => test.fullName))];
}
