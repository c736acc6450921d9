import type { Finding } from "../reading.js";
import { checkDependencies, checkUnique } from "../rules/check-dependencies.js";
import type { SprintContract } from "./sprint-contract-schema.js";

export function contractRelations({ contractId, dependsOn, successCriteria }: SprintContract): Finding[] {
  const criteria = successCriteria.map(({ criterionId }, index) => ({
    id: criterionId,
    idPath: ["successCriteria", index, "criterionId"],
  }));
  const alone = checkDependencies("sprint", [{ id: contractId, dependsOn, idPath: [], listPath: ["dependsOn"] }]);
  // Whether the other sprints exist cannot be told from one file.
  return [...checkUnique("criterion", criteria), ...alone.filter(({ code }) => code === "dependency_cycle")];
}
