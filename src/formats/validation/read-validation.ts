import * as z from "zod/mini";
import { checkFields, toFindings } from "../builder/rule-result.js";
import { fieldsOf } from "../json/is-record.js";
import { parseJson } from "../json/parse-json.js";
import { type Reading, withFindings } from "../reading.js";
import { applySchema } from "../rules/apply-schema.js";
import { described, texts } from "../rules/fields.js";
import { verdicts } from "../verdict.js";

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

const validatorStatuses = ["PASS", "FAIL"] as const;
const retryRecommendations = ["none", "retry_builder", "ask_user", "block"] as const;

const text = z.optional(z.string());
const identity = z.optional(z.nullable(z.string()));
const check = z.looseObject({ name: text, status: z.optional(z.enum(["PASS", "WARN", "FAIL"])), evidence: text });
const profile = z.looseObject({
  stage_id: identity,
  validator: text,
  model_hint: text,
  required_checks: z.optional(texts),
});
const criterion = z.looseObject({
  id: z.string(),
  state: z.enum(["proven", "held", "failed", "untested"]),
  tests: texts,
});

/** The shape of RStack's validation.json, with specproof's three additions at the end. */
export const validationDefinition = z.strictObject({
  task_id: z.string(),
  validator: z.string(),
  status: z.enum(validatorStatuses),
  checks: z.array(check),
  issues: described("The checks that failed.", z.array(z.looseObject({}))),
  retry_recommendation: z.enum(retryRecommendations),
  harness: identity,
  model: identity,
  validator_type: identity,
  validator_profile: z.optional(profile),
  independence: z.optional(z.looseObject({})),
  verdict: z.optional(z.enum(verdicts)),
  criteria: z.optional(z.array(criterion)),
  tree: z.optional(described("The git tree that was judged.", z.string())),
});
