import type { SprintContract } from "../sprint/sprint-contract-schema.js";
import type { Criterion } from "../verdict.js";
import { marksOf, unmarked } from "./criterion-marks.js";
import {
  featuresOf,
  leadingLabel,
  matchPromises,
  type Promised,
  promisesOfFeature,
  promisesOfRequirements,
} from "./list-promises.js";
import type { Spec } from "./spec-schema.js";

/** All that a spec promises. A contract that restates a promise says how it is verified, and lends it its id. */
export function specCriteria(spec: Spec, contracts: SprintContract[]): Criterion[] {
  const promises = [
    ...spec.features.flatMap((feature) => promisesOfFeature(spec, feature)),
    ...promisesOfRequirements(spec),
  ];
  const criteria = new Map(promises.map((promise) => [promise.id, criterionOf(promise)]));
  const restated = new Set<Criterion>();
  for (const contract of contracts.filter(({ specId }) => specId === spec.specId)) {
    const matches = matchPromises(spec, contract);
    for (const [index, { criterionId, description, verificationMethod }] of contract.successCriteria.entries()) {
      const promise = matches[index];
      const criterion = promise && criteria.get(promise.id);
      if (criterion === undefined) continue;
      criterion.testIds.push(...ownTestIds(criterionId, promise));
      // Restated twice, a promise keeps the test that either asks for.
      if (!restated.has(criterion) || criterion.method !== "test")
        criterion.method = methodOf(verificationMethod, description);
      if (!restated.has(criterion)) delete criterion.needsBrowser;
      Object.assign(criterion, browserNeedOf(verificationMethod));
      if (contract.preservesBehaviour) criterion.preservesBehaviour = true;
      restated.add(criterion);
    }
  }
  return [...criteria.values()];
}

/** What one sprint is judged on: its contract's successCriteria. */
export function sprintCriteria(spec: Spec, contract: SprintContract): Criterion[] {
  const features = featuresOf(spec, contract);
  const matches = matchPromises(spec, contract);
  const essential = features.length === 0 || features.some(({ priority }) => priority === "must-have");
  // Criteria that belong to no one feature stand with all the rest, or a lone "it builds" could never be proven.
  const onlyFeature = features.length === 1 ? features[0]?.featureId : undefined;
  const sharedGroup = onlyFeature ?? (matches.includes(undefined) ? contract.contractId : undefined);
  return contract.successCriteria.map(({ criterionId, description, required, verificationMethod }, index) => {
    const promise = matches[index];
    const known = promise && criterionOf(promise);
    const isRequirement = promise !== undefined && promise.featureId === undefined;
    return {
      id: criterionId,
      ...(known?.source && { source: known.source }),
      text: withoutLabel(description),
      feature: (isRequirement ? undefined : sharedGroup) ?? known?.feature ?? contract.contractId,
      mustHave: required && (known?.mustHave ?? essential),
      testIds: [...ownTestIds(criterionId, promise), ...(known?.testIds ?? [])],
      method: methodOf(verificationMethod, description),
      ...browserNeedOf(verificationMethod),
      ...((contract.preservesBehaviour || marksOf(description).preservesBehaviour) && { preservesBehaviour: true }),
    };
  });
}

function criterionOf({ id, label, featureId, text, mustHave, verificationMethod }: Promised): Criterion {
  const testIds = [featureId === undefined ? [label] : [featureId, label]];
  const { source } = marksOf(text);
  return {
    id,
    ...(source && { source }),
    text: withoutLabel(text),
    feature: featureId ?? id,
    mustHave,
    testIds,
    method: methodOf(verificationMethod, text),
    ...browserNeedOf(verificationMethod),
    ...(marksOf(text).preservesBehaviour && { preservesBehaviour: true }),
  };
}

/** A bare `AC1` is left out where its feature is known, since it would also claim other features' tests. */
function ownTestIds(criterionId: string, promise: Promised | undefined): string[][] {
  if (promise !== undefined && (criterionId === promise.id || leadingLabel(criterionId) === promise.label)) return [];
  return [criterionId.split("/").filter(Boolean)].filter((ids) => ids.length > 0);
}

/** Prose, as older contracts have it, asks for a test. */
function methodOf(verificationMethod: string, text: string): Criterion["method"] {
  const method = verificationMethod.trim().toLowerCase();
  if (method === "typecheck" || method === "lint" || method === "build") return method;
  if (method === "manual" || method === "agent-evaluation") return "manual";
  return marksOf(text).verify === "suite" ? "suite" : "test";
}

function browserNeedOf(verificationMethod: string): Pick<Criterion, "needsBrowser"> {
  return verificationMethod.trim().toLowerCase() === "playwright" ? { needsBrowser: true } : {};
}

/** The id and the method are always shown beside the text, so the text need not repeat them. */
function withoutLabel(text: string): string {
  return unmarked(text).replace(/^\s*AC\d+:\s*/, "");
}
