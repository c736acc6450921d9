import { parseJson } from "../json/parse-json.js";
import { type Reading, withFindings } from "../reading.js";
import { applySchema } from "../rules/apply-schema.js";
import { builderDefinition } from "./builder-definition.js";
import { type BuilderTask, builderResults } from "./check-builder-contract.js";
import { toFindings } from "./rule-result.js";

/** The errors are exactly RStack's failed checks. What only its schema forbids is a warning. */
export function readBuilderContract(text: string, file: string, task: BuilderTask): Reading<unknown> {
  const json = parseJson(text, file);
  if (json.value === undefined) return json;
  const departures = applySchema(builderDefinition, json.value, { severity: "warning" }).findings;
  return withFindings(json, toFindings(builderResults(json.value, task), departures), json.value);
}
