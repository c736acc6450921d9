import { verificationMethods } from "../sprint/sprint-contract-schema.js";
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
export function promisesOfFeature({
  featureId,
  title,
  description,
  priority,
  acceptanceCriteria,
}: Feature): Promised[] {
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
    return { id: `${featureId}/${label}`, label, featureId, text, mustHave, verificationMethod: markedMethod(text) };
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
function markedMethod(text: string): string {
  const { verify } = marksOf(text);
  return verify === undefined || verify === "suite" ? "unit-test" : verify;
}
