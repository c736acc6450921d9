import * as z from "zod/mini";
import { filledText, ifValid, listOf, notes, orElse, safeId } from "../rules/fields.js";

export const planVersion = "bridge-plan-v1";
export const planStatuses = ["pending", "in_progress", "completed", "failed"] as const;
export const stepTypes = ["analysis", "code_generation", "code_modification", "decision"] as const;
export const validationTypes = ["json", "syntax_check", "contains_keys", "non_empty"] as const;
export const failurePolicies = ["retry_with_context", "skip", "halt"] as const;
export const rollbackStrategies = ["revert_files", "none"] as const;
export const fileRoles = ["LOAD", "REFERENCE"] as const;
export const mostRetries = 5;

const step = z.object({
  id: z.int(),
  type: z.enum(stepTypes),
  description: orElse(z.string(), ""),
  prompt: filledText,
  depends_on: listOf(z.int()),
  validation: z.optional(z.object({ type: z.enum(validationTypes), keys: z.optional(z.array(z.string())) })),
  file_output: z.optional(
    z.pipe(
      z.string(),
      z.transform((file) => (file.trim() === "" ? undefined : file)),
    ),
  ),
  on_failure: z._default(z.enum(failurePolicies), "retry_with_context"),
  max_retries: z._default(z.int().check(z.overwrite((count) => Math.max(0, Math.min(count, mostRetries)))), 2),
});

const context = z.object({
  project: z.optional(z.string()),
  objective: orElse(z.string(), ""),
  constraints: notes,
  files_context: z._default(z.record(z.string(), z.enum(fileRoles)), () => ({})),
});

/** Any other `$schema` may be a path for an editor, but another version may mean other things. */
const knownVersion = z.refine((given) => !/^bridge-plan-v\d/.test(String(given)) || given === planVersion, {
  error: `${planVersion}, the version that specproof reads`,
  params: { code: "unknown_version" },
});

/** A plan as it is run. */
export const planSchema = z.object({
  $schema: z.optional(z.unknown().check(knownVersion)),
  id: safeId,
  status: z._default(z.enum(planStatuses), "pending"),
  context: z.prefault(context, {}),
  steps: z.array(step).check(z.minLength(1, "a list of one or more steps")),
  rollback_strategy: z._default(z.enum(rollbackStrategies), "none"),
  tests_changed: listOf(z.object({ test: filledText, reason: orElse(z.string(), "") })),
  criteria_tests: listOf(z.object({ criterion: filledText, tests: z.array(filledText) })),
  summary: ifValid(z.string()),
  planned_from: ifValid(z.string()),
});

export type Plan = z.output<typeof planSchema>;
export type Step = z.output<typeof step>;
