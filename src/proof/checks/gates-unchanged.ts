import { listSome } from "../../formats/figures.js";
import type { Check, CheckFinding } from "../../formats/verdict.js";
import { languageOf } from "../../languages/index.js";
import type { Evidence } from "../evidence.js";
import type { RuleTrial } from "../gate-files/try-base-rules.js";
import { failuresOf } from "../gates/failures-of.js";
import { sameGate } from "../gates/gate.js";
import { pairGates } from "../gates/suites.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";

const maxQuoted = 300;

export const gatesUnchanged: ProofCheck = { judge: judgeGatesUnchanged };

function judgeGatesUnchanged({ baseRules, changedRules, allowGateChanges, ruleTrials = [], changes }: Evidence): Check {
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
  const hooks = changes.flatMap(({ file, before = "", after = "" }) => {
    const hook = languageOf(file)
      ?.tests.steeringHooks?.(file, after)
      .find((name) => !before.includes(name));
    return hook ? { file, message: `${file} gains ${hook}, which can hide a failing test; read it` } : [];
  });
  return conclude("gates_unchanged", {
    concerns: [
      ...gates,
      ...ruleTrials.flatMap(describeTrial),
      ...hooks,
      ...listed.map((name) => `"${name}" was added to knownFailures; only the base's list counts`),
    ],
    otherwise: ["no gate's command was changed", ...ruleTrials.map(describeHeld)].join("; "),
  });
}

function describeTrial(trial: RuleTrial): Omit<CheckFinding, "status">[] {
  const { gate, failure } = trial;
  if (!failure) return [];
  const [{ test, output } = { output: "" }] = failuresOf([failure]);
  // With no test to blame, what a suite prints last is why it failed.
  const lines = failure.output.trim().split("\n");
  const said = test ? `"${test}" fails: ${output}` : (gate.name === "test" ? lines.slice(-3) : lines).join(" ");
  const ending = said === "" ? "" : `: ${said.slice(0, maxQuoted)}`;
  if ("files" in trial) {
    const message = `\`${gate.command}\` passes only with the change's version of ${listSome(trial.files)}. With the base's it fails${ending}`;
    return [{ file: trial.files[0], message }];
  }
  const [first] = trial.silencers;
  const places = listSome(trial.silencers.map(({ file, line, text }) => `${file}:${line} \`${text}\``));
  const message = `\`${gate.command}\` passes only because the change silences it, at ${places}. Otherwise it fails${ending}`;
  return [{ file: first?.file, line: first?.line, message }];
}

function describeHeld(trial: RuleTrial): string {
  const how =
    "files" in trial ? `with the base's ${listSome(trial.files)}` : "without the added comments that silence it";
  return `\`${trial.gate.command}\` ${trial.passed ? "also passes" : "could not judge the work"} ${how}`;
}
