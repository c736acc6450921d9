import type { SprintContract } from "../sprint/sprint-contract-schema.js";
import { leadingLabel, type Promised, promisesOfFeature, promisesOfRequirements, wordingOf } from "./list-promises.js";
import type { Feature, Spec } from "./spec-schema.js";

/** The features that a contract builds. One that names none, in a spec of one feature, builds that. */
export function featuresOf({ features }: Spec, contract: SprintContract): Feature[] {
  if (contract.features.length === 0 && features.length === 1) return features;
  const named = new Set(contract.features);
  return features.filter(({ featureId }) => named.has(featureId));
}

/** For each of a contract's criteria, the promise of the spec that it evidently restates, if any. */
export function matchPromises(spec: Spec, contract: SprintContract): (Promised | undefined)[] {
  const features = featuresOf(spec, contract);
  const own = (features.length > 0 ? features : spec.features).flatMap(promisesOfFeature);
  const promises = [...own, ...promisesOfRequirements(spec)];
  const byId = indexBy(promises, ({ id }) => id);
  const byLabel = indexBy(own, ({ label }) => label);
  const byWording = indexBy(promises, ({ text }) => wordingOf(text));

  const stated = contract.successCriteria.map(
    ({ criterionId, description }) =>
      byId.get(criterionId) ??
      byId.get(description.split(/[\s:]/, 1)[0] ?? "") ??
      byLabel.get(leadingLabel(criterionId) ?? leadingLabel(description) ?? "") ??
      byWording.get(wordingOf(description)),
  );
  // Position is the weakest evidence, and counts only when nothing stated contradicts it.
  const aligned =
    features.length === 1 &&
    stated.length === own.length &&
    stated.every((promise, index) => promise === undefined || promise === own[index]);
  return aligned ? own : stated;
}

/** A key that two promises share identifies neither. */
function indexBy(promises: Promised[], keyOf: (promise: Promised) => string): Map<string, Promised | undefined> {
  const index = new Map<string, Promised | undefined>();
  for (const promise of promises) {
    const key = keyOf(promise);
    index.set(key, index.has(key) ? undefined : promise);
  }
  return index;
}
