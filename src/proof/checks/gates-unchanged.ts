import type { Check } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import { sameGate } from "../gates/same-gate.js";
import { conclude } from "./conclude.js";

export function gatesUnchanged({ baseRules, changedRules, allowGateChanges }: Evidence): Check {
  const used = allowGateChanges
    ? "the new rules were used"
    : "the base's was used (--allow-gate-changes takes the new one)";
  const gates = baseRules.gates.flatMap((gate) => {
    const now = changedRules.gates.find(({ name }) => name === gate.name);
    if (now && sameGate(gate, now)) return [];
    return `the ${gate.name} gate \`${gate.script}\` ${now ? `became \`${now.script}\`` : "was removed"}; ${used}`;
  });
  const listed = changedRules.knownFailures.filter((name) => !baseRules.knownFailures.includes(name));
  return conclude("gates_unchanged", {
    concerns: [...gates, ...listed.map((name) => `"${name}" was added to knownFailures; only the base's list counts`)],
    otherwise: "no gate of the base was changed",
  });
}
