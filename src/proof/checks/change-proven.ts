import type { Evidence } from "../evidence.js";
import { conclude, type ProofCheck } from "./check.js";

const maxNamed = 5;

/** With no spec, names the tests that show the change. Where none does it is left out: a refactor is honest, but not proven. */
export const changeProven: ProofCheck = {
  judge(evidence) {
    const proving = listProving(evidence);
    if (evidence.criteria || proving.length === 0) return undefined;
    const named = proving.slice(0, maxNamed).map((name) => `"${name}"`);
    const more = proving.length > maxNamed ? ` and ${proving.length - maxNamed} more` : "";
    return conclude("change_proven", { otherwise: `failing on the old code: ${named.join(", ")}${more}` });
  },
};

export function listProving({ onOldCode }: Evidence): string[] {
  return [...new Set([...onOldCode].filter(([, result]) => result === "fails").map(([test]) => test.fullName))];
}
