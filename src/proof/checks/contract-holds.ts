import { checkBuilderContract } from "../../formats/builder/check-builder-contract.js";
import { claimsOf } from "../../formats/builder/claims-of.js";
import type { Check } from "../../formats/verdict.js";
import { isBookkeeping } from "../../workspace/list-changes.js";
import { relativePath } from "../../workspace/project-path.js";
import type { Evidence } from "../evidence.js";
import { changeTo } from "../gates/read-package.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";

export const contractHolds: ProofCheck = { judge: judgeContractHolds };

/** RStack's checks, by their names, except that a listed file that the change deleted is fine. */
function judgeContractHolds({ contract, root, files, changes }: Evidence): Check[] {
  if (!contract) return [];
  const changed = new Set(changes.map(({ file }) => file));
  const fileExists = (listed: string): boolean => {
    const file = relativePath(root, listed.replaceAll("\\", "/"));
    return files.has(file) || changed.has(file) || isBookkeeping(file);
  };
  return checkBuilderContract(contract.document, { taskId: contract.taskId, stages: contract.stages, fileExists });
}

const wordsOf = (text: string): string =>
  ` ${text
    .replace(/\b(npm|pnpm|yarn) run\b/g, "$1")
    .replace(/[\s`"'(),:;]+/g, " ")
    .trim()} `;

export const claimsObserved: ProofCheck = { judge: judgeClaimsObserved };

/** A claim is observed when it names a gate that we ran; we never run a claim ourselves. */
function judgeClaimsObserved({ contract, runs }: Evidence): Check | undefined {
  if (!contract) return undefined;
  const names = runs
    .flatMap(({ gate }) => [
      gate.command,
      gate.command.slice(changeTo(gate.folder).length),
      gate.script,
      gate.runner ?? gate.command,
    ])
    .map(wordsOf);
  const unobserved = claimsOf(contract.document).testsRun.filter(
    (claim) => !names.some((name) => wordsOf(claim).includes(name)),
  );
  return conclude("claims_observed", {
    concerns: unobserved.map((claim) => `"${claim}" names no gate, so it was not run`),
    otherwise: "every claimed command is a gate that was run",
  });
}
