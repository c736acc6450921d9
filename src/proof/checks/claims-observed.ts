import { claimsOf } from "../../formats/builder/claims-of.js";
import type { Check } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import { conclude } from "./conclude.js";

const wordsOf = (text: string): string =>
  ` ${text
    .replace(/\b(npm|pnpm|yarn) run\b/g, "$1")
    .replace(/[\s`"'(),:;]+/g, " ")
    .trim()} `;

/** A claim is observed when it names a gate that we ran; we never run a claim ourselves. */
export function claimsObserved({ contract, runs }: Evidence): Check | undefined {
  if (!contract) return undefined;
  const names = runs.flatMap(({ gate }) => [gate.command, gate.script, gate.runner ?? gate.command]).map(wordsOf);
  const unobserved = claimsOf(contract.document).testsRun.filter(
    (claim) => !names.some((name) => wordsOf(claim).includes(name)),
  );
  return conclude("claims_observed", {
    concerns: unobserved.map((claim) => `"${claim}" names no gate, so it was not run`),
    otherwise: "every claimed command is a gate that was run",
  });
}
