import type { Check } from "../../formats/verdict.js";
import { languageOf } from "../../languages/index.js";
import type { Evidence } from "../evidence.js";
import { sameGate } from "../gates/gate.js";
import { pairGates } from "../gates/suites.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";

export const gatesUnchanged: ProofCheck = { judge: judgeGatesUnchanged };

function judgeGatesUnchanged({ baseRules, changedRules, allowGateChanges, harnessEdits, changes }: Evidence): Check {
  const used = allowGateChanges
    ? "the new rules were used"
    : "the base's was used (--allow-gate-changes takes the new one)";
  const twins = pairGates(baseRules.gates, changedRules.gates);
  const gates = baseRules.gates.flatMap((gate) => {
    const now = twins.get(gate);
    if (now && sameGate(gate, now)) return [];
    const whose = gate.suite === undefined ? "" : ` of ${gate.suite}`;
    return `the ${gate.name} gate${whose} \`${gate.script}\` ${now ? `became \`${now.script}\`` : "was removed"}; ${used}`;
  });
  const listed = changedRules.knownFailures.filter((name) => !baseRules.knownFailures.includes(name));
  const settings = harnessEdits.map(({ file }) => {
    const effect = allowGateChanges ? "" : "; the old tests were also run with the base's";
    return { file, message: `${file} decides how tests run, and was changed${effect}` };
  });
  const hooks = changes.flatMap(({ file, before = "", after = "" }) => {
    const hook = languageOf(file)
      ?.tests.steeringHooks?.(file, after)
      .find((name) => !before.includes(name));
    return hook ? { file, message: `${file} gains ${hook}, which can hide a failing test; read it` } : [];
  });
  return conclude("gates_unchanged", {
    concerns: [
      ...gates,
      ...settings,
      ...hooks,
      ...listed.map((name) => `"${name}" was added to knownFailures; only the base's list counts`),
    ],
    otherwise: "no gate of the base was changed",
  });
}
