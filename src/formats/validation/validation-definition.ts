import * as z from "zod/mini";
import { described, texts } from "../rules/fields.js";
import { verdicts } from "../verdict.js";

export const validatorStatuses = ["PASS", "FAIL"] as const;
export const retryRecommendations = ["none", "retry_builder", "ask_user", "block"] as const;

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
