import type { Finding, Reading } from "../reading.js";
import { checkDependencies, checkUnique } from "../rules/check-dependencies.js";
import { readDocument } from "../rules/read-document.js";
import { moderniseContract } from "./modernise-contract.js";
import { sprintContractDefinition } from "./sprint-contract-definition.js";
import { type SprintContract, sprintContractSchema } from "./sprint-contract-schema.js";

export function readSprintContract(text: string, file: string): Reading<SprintContract> {
  return readDocument(text, file, {
    usable: sprintContractSchema,
    definition: sprintContractDefinition,
    modernise: moderniseContract,
    relations: contractRelations,
  });
}

export function contractRelations({ contractId, dependsOn, successCriteria }: SprintContract): Finding[] {
  const criteria = successCriteria.map(({ criterionId }, index) => ({
    id: criterionId,
    idPath: ["successCriteria", index, "criterionId"],
  }));
  const alone = checkDependencies("sprint", [{ id: contractId, dependsOn, idPath: [], listPath: ["dependsOn"] }]);
  // Whether the other sprints exist cannot be told from one file.
  return [...checkUnique("criterion", criteria), ...alone.filter(({ code }) => code === "dependency_cycle")];
}
