import { marksOf } from "../spec/criterion-marks.js";
import { type Promised, promisesOfFeature, promisesOfRequirements } from "../spec/list-promises.js";
import type { Spec } from "../spec/spec-schema.js";
import { shortestCriterion } from "./sprint-contract-definition.js";

/** One strictly valid contract per feature. The last sprint also answers for the non-functional requirements. */
export function draftContracts(spec: Spec): { contractId: string; document: object }[] {
  const idAt = (index: number): string => `sprint-${spec.specId}-${index + 1}`;
  const contractIds = new Map(spec.features.map(({ featureId }, index) => [featureId, idAt(index)]));
  const outOfScope = spec.outOfScope.filter((item) => item.trim() !== "");
  return spec.features.map((feature, index) => {
    const title = feature.title.trim() || feature.featureId;
    const last = index === spec.features.length - 1;
    const promises = [...promisesOfFeature(spec, feature), ...(last ? promisesOfRequirements(spec) : [])];
    const document = {
      contractId: idAt(index),
      specId: spec.specId,
      sprintNumber: index + 1,
      title,
      description: feature.description.trim() || title,
      status: "proposed",
      dependsOn: feature.dependencies.flatMap((featureId) => contractIds.get(featureId) ?? []),
      features: [feature.featureId],
      successCriteria: promises.map(successCriterion),
      nonGoals: outOfScope.length > 0 ? outOfScope : [`Any change that ${feature.featureId} does not need.`],
      stopConditions: ["Every required criterion has a passing test, and the project's gates pass."],
      definitionOfDone: `Tests prove the criteria of ${feature.featureId}, and the tests that passed before still do.`,
      ...(isRefactor(promisesOfFeature(spec, feature)) && { preservesBehaviour: true }),
    };
    return { contractId: document.contractId, document };
  });
}

/** Something is to stay as it is, and no test is to show anything new. */
function isRefactor(promises: Promised[]): boolean {
  const marks = promises.map(({ text }) => marksOf(text));
  return marks.some((mark) => mark.preservesBehaviour) && marks.every((mark) => mark.preservesBehaviour || mark.verify);
}

export function successCriterion({ id, text, mustHave, verificationMethod }: Omit<Promised, "label">): object {
  return { criterionId: id, description: longEnough(text, id), required: mustHave, verificationMethod };
}

export function longEnough(text: string, id: string): string {
  return text.length < shortestCriterion ? `${text} (as the spec has it in ${id})` : text;
}
