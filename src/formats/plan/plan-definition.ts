import * as z from "zod/mini";
import { described, filledText, texts } from "../rules/fields.js";
import {
  failurePolicies,
  fileRoles,
  mostRetries,
  planStatuses,
  planVersion,
  rollbackStrategies,
  stepTypes,
  validationTypes,
} from "./plan-schema.js";

const step = z.strictObject({
  id: z.int().check(z.gte(1)),
  type: z.enum(stepTypes),
  description: z.string().check(z.maxLength(200)),
  prompt: described("Sent to the model word for word.", z.string()),
  depends_on: z.optional(described("Steps that finish first, and whose output this one sees.", z.array(z.int()))),
  validation: z.optional(z.strictObject({ type: z.enum(validationTypes), keys: z.optional(texts) })),
  file_output: z.optional(described("Where the reply is written, relative to the project.", filledText)),
  on_failure: z.optional(described("The default is retry_with_context.", z.enum(failurePolicies))),
  max_retries: z.optional(described("The default is 2.", z.int().check(z.gte(0), z.lte(mostRetries)))),
});

const filesContext = z.record(z.string(), z.enum(fileRoles));
const changedTests = z.array(z.strictObject({ test: filledText, reason: filledText }));
const linkedTests = z.array(z.strictObject({ criterion: filledText, tests: z.array(filledText) }));

/** bridge-plan-v1 to the letter, with specproof's additions at the end. */
export const planDefinition = z.strictObject({
  $schema: z.literal(planVersion),
  id: z.string().check(z.regex(/^plan_[a-z0-9_]+$/, "plan_ followed by lower-case letters, digits and _")),
  status: z.enum(planStatuses),
  context: z.strictObject({
    project: z.optional(described("The project's root, as an absolute path.", z.string())),
    objective: z.string(),
    constraints: z.optional(texts),
    files_context: z.optional(described("LOAD shows the model a file; REFERENCE only names it.", filesContext)),
  }),
  steps: z.array(step).check(z.minLength(1)),
  rollback_strategy: z.optional(described("What a failure does. The default is none.", z.enum(rollbackStrategies))),
  tests_changed: z.optional(described("Existing tests that the plan has to change, by name or file.", changedTests)),
  criteria_tests: z.optional(described("In a sprint, the names of each criterion's tests.", linkedTests)),
  summary: z.optional(described("In a sprint, the subject of its commit.", z.string())),
  planned_from: z.optional(described("Set by specproof's planner: a hash of the sprint.", z.string())),
});
