import type { Check } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import { sameGate } from "../gates/same-gate.js";
import { conclude } from "./conclude.js";

/** pytest's hooks that can turn a failure into a pass, or keep a test from running. */
const steersPytest =
  /\b(pytest_(runtest_(makereport|call|protocol)|pyfunc_call|ignore_collect|collection_modifyitems)|collect_ignore(_glob)?)\b/g;

export function gatesUnchanged({ baseRules, changedRules, allowGateChanges, harnessEdits, changes }: Evidence): Check {
  const used = allowGateChanges
    ? "the new rules were used"
    : "the base's was used (--allow-gate-changes takes the new one)";
  const gates = baseRules.gates.flatMap((gate) => {
    const now = changedRules.gates.find(({ name }) => name === gate.name);
    if (now && sameGate(gate, now)) return [];
    return `the ${gate.name} gate \`${gate.script}\` ${now ? `became \`${now.script}\`` : "was removed"}; ${used}`;
  });
  const listed = changedRules.knownFailures.filter((name) => !baseRules.knownFailures.includes(name));
  const settings = harnessEdits.map(({ file }) => {
    const effect = allowGateChanges ? "" : "; the old tests were also run with the base's";
    return { file, message: `${file} decides how tests run, and was changed${effect}` };
  });
  const hooks = changes.flatMap(({ file, before = "", after = "" }) => {
    const hook = file.endsWith("conftest.py") && after.match(steersPytest)?.find((name) => !before.includes(name));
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
