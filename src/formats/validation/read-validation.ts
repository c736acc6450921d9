import { checkFields, toFindings } from "../builder/rule-result.js";
import { fieldsOf } from "../json/is-record.js";
import { parseJson } from "../json/parse-json.js";
import { type Reading, withFindings } from "../reading.js";
import { applySchema } from "../rules/apply-schema.js";
import { retryRecommendations, validationDefinition, validatorStatuses } from "./validation-definition.js";

/** Judges the record, not the work: a validation.json that says FAIL is a valid one. */
export function readValidation(text: string, file: string, taskId?: string): Reading<unknown> {
  const json = parseJson(text, file);
  if (json.value === undefined) return json;
  const results = checkFields("validator", fieldsOf(json.value), {
    texts: ["validator"],
    choices: { status: validatorStatuses, retry_recommendation: retryRecommendations },
    lists: ["checks", "issues"],
    taskId,
  });
  const departures = applySchema(validationDefinition, json.value, { severity: "warning" }).findings;
  return withFindings(json, toFindings(results, departures), json.value);
}
