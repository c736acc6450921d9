import { gateNames } from "../../formats/verdict.js";
import type { GateRun, Rules } from "../gates/gate.js";
import { ranNoTest } from "../gates/summarise-run.js";
import { testRunOf } from "./test-results.js";

/** The base's rules, less a test gate that ran no test: that counts as none. */
export function rulesInForce(baseRules: Rules, baseRuns: readonly GateRun[]): Rules {
  const run = testRunOf(baseRuns);
  if (!run || !ranNoTest(run)) return baseRules;
  return { ...baseRules, gates: baseRules.gates.filter(({ name }) => name !== "test") };
}

/** The base sets the rules. The change supplies only the gates that the base lacks, unless it is allowed more. */
export function chooseRules(base: Rules, changed: Rules, { allowGateChanges = false, hasTests = true }): Rules {
  const offered = changed.gates.filter(({ name }) => hasTests || name !== "test");
  if (allowGateChanges) return { ...changed, gates: offered, knownFailures: base.knownFailures };
  const gates = gateNames.flatMap((name) => [...base.gates, ...offered].find((gate) => gate.name === name) ?? []);
  return { ...base, gates, setup: base.setup ?? changed.setup };
}
