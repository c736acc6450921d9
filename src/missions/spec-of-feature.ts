import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { listSpecs, type SpecFile } from "../specs/find-spec.js";
import type { FeatureFolder } from "./find-feature.js";

/** The PlanSpec that was written from a feature, if there is one. */
export function specOfFeature(root: string, { name }: FeatureFolder): SpecFile | undefined {
  return listSpecs(root).specs.find(
    ({ text, file }) =>
      text.includes(name) && fieldsOf(fieldsOf(parseJson(text, file).value).metadata).feature === name,
  );
}
