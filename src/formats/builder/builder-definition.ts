import * as z from "zod/mini";
import { described, filledText, texts } from "../rules/fields.js";
import { verdicts } from "../verdict.js";

const list = z.array(z.unknown());
const identity = z.optional(z.nullable(z.string()));
const telemetry = z.optional(z.looseObject({}));
const summary = { work_done: z.optional(z.string()), evidence: z.optional(list) };
const changedTests = z.array(z.strictObject({ test: filledText, reason: filledText }));
const linkedTests = z.array(z.strictObject({ criterion: filledText, tests: texts }));

/** The shape of RStack's builder.json, with specproof's additions at the end. */
export const builderDefinition = z.strictObject({
  task_id: z.string(),
  status: z.enum(verdicts),
  summary: z.string(),
  files_modified: described("Paths from the project's root. Each must exist.", texts),
  tests_run: described('Commands that were run, or "SKIPPED: <reason>".', list),
  risks: list,
  next_steps: list,
  agent: z.optional(z.string()),
  harness: identity,
  model: identity,
  memory_summary: z.optional(described("Needed by a contract that claims to be done.", z.strictObject(summary))),
  stage_summaries: z.optional(z.array(z.strictObject({ stage_id: z.optional(z.string()), ...summary }))),
  execution: z.optional(z.looseObject({ tools_used: z.optional(list) })),
  cost: telemetry,
  context: telemetry,
  routing: telemetry,
  files_deleted: z.optional(texts),
  tests_changed: z.optional(described("Existing tests that had to change, by name or file.", changedTests)),
  criteria_tests: z.optional(described("The tests that show each criterion, by name.", linkedTests)),
});
