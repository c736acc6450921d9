import { type SprintContract, verificationMethods } from "../sprint/sprint-contract-schema.js";
import { marksOf } from "./criterion-marks.js";
import type { Feature, Spec } from "./spec-schema.js";

/** An acceptance criterion or a non-functional requirement, under the id that tests and contracts know it by. */
export interface Promised {
  /** `feat-1/AC2` or `NFR1`. */
  id: string;
  /** `AC2` or `NFR1`. */
  label: string;
  featureId?: string;
  text: string;
  mustHave: boolean;
  verificationMethod: string;
}

const label = /^[\s*[(]{0,4}AC[ _-]?0*(\d{1,6}(?:\.\d{1,6}){0,3}[a-z]?)(?![\p{L}\p{N}])/iu;
/** Tried first, since the Unicode classes above take a millisecond to compile. */
const usualLabel = /^AC([1-9]\d{0,5}):/;

/** `AC2` for text that starts "AC2:", "AC-2", "[ac 02]" or the like. */
export function leadingLabel(text: string): string | undefined {
  const number = (usualLabel.exec(text) ?? label.exec(text))?.[1];
  return number && `AC${number.toLowerCase()}`;
}

/** The words of a criterion, for telling that two are the same. */
export function wordingOf(text: string): string {
  const words = text.replace(label, "").match(/[\p{L}\p{N}]+/gu);
  return (words ?? []).join(" ").toLowerCase();
}

/** A criterion with no label is numbered by its position. A feature with no criterion promises its description. */
export function promisesOfFeature(
  spec: Pick<Spec, "mode" | "preset">,
  { featureId, title, description, priority, acceptanceCriteria }: Feature,
): Promised[] {
  const texts = acceptanceCriteria.length > 0 ? acceptanceCriteria : [description.trim() || title.trim() || featureId];
  const taken = new Set(texts.map(leadingLabel));
  let number = 0;
  const freeLabel = (position: number): string => {
    number = Math.max(number + 1, position);
    while (taken.has(`AC${number}`)) number++;
    return `AC${number}`;
  };
  return texts.map((text, index) => {
    const label = leadingLabel(text) ?? freeLabel(index + 1);
    const mustHave = priority === "must-have";
    const verificationMethod = markedMethod(text, isSeenInBrowser(spec, text) ? "playwright" : "unit-test");
    return { id: `${featureId}/${label}`, label, featureId, text, mustHave, verificationMethod };
  });
}

/** A requirement says in prose how it is verified. Unless that is the bare name of a method, a test is asked for. */
export function promisesOfRequirements({ nonFunctionalRequirements }: Spec): Promised[] {
  return nonFunctionalRequirements.map(({ requirement, verificationMethod: how }, index) => ({
    id: `NFR${index + 1}`,
    label: `NFR${index + 1}`,
    text: requirement,
    mustHave: false,
    verificationMethod:
      verificationMethods.find((method) => method === how?.trim().toLowerCase()) ?? markedMethod(requirement),
  }));
}

/** Contracts have no name for the whole suite, so that mark stays in the criterion's words. */
function markedMethod(text: string, unmarked = "unit-test"): string {
  const { verify, testKind = unmarked } = marksOf(text);
  return verify === "suite" ? "unit-test" : (verify ?? testKind);
}

const presetsWithPages = ["react-vite", "nextjs"];
const namesCode = /\w\((?!s\))|\b(?:GET|POST|PUT|PATCH|DELETE) `?\/|\/api\//;

/**
 * A new application with pages is used through them, so that is where it is accepted, unless the criterion names a call
 * or a request. An older project may have no browser tests, and there only a mark asks for one.
 */
function isSeenInBrowser({ mode, preset = "" }: Pick<Spec, "mode" | "preset">, text: string): boolean {
  return mode === "greenfield" && presetsWithPages.includes(preset) && !namesCode.test(text);
}

/** The features that a contract builds. One that names none, in a spec of one feature, builds that. */
export function featuresOf({ features }: Spec, contract: SprintContract): Feature[] {
  if (contract.features.length === 0 && features.length === 1) return features;
  const named = new Set(contract.features);
  return features.filter(({ featureId }) => named.has(featureId));
}

/** For each of a contract's criteria, the promise of the spec that it evidently restates, if any. */
export function matchPromises(spec: Spec, contract: SprintContract): (Promised | undefined)[] {
  const features = featuresOf(spec, contract);
  const own = (features.length > 0 ? features : spec.features).flatMap((feature) => promisesOfFeature(spec, feature));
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
