import * as z from "zod/mini";
import { filledText, ifValid, listOf, notes, orElse, safeId } from "../rules/fields.js";

export const contractStatuses = [
  "proposed",
  "negotiating",
  "agreed",
  "in-progress",
  "evaluating",
  "passed",
  "failed",
  "needs-rework",
  "completed",
] as const;

export const verificationMethods = [
  "manual",
  "typecheck",
  "lint",
  "unit-test",
  "playwright",
  "api-check",
  "build",
  "agent-evaluation",
] as const;

const successCriterion = z.object({
  criterionId: filledText,
  description: filledText,
  required: z._default(z.boolean(), true),
  /** One of verificationMethods or, in older contracts, prose. */
  verificationMethod: orElse(z.string(), "unit-test"),
});

/** A sprint contract as it is run. */
export const sprintContractSchema = z.object({
  contractId: safeId,
  specId: safeId,
  sprintNumber: orElse(z.int(), 1),
  title: orElse(z.string(), ""),
  description: orElse(z.string(), ""),
  status: z._default(z.enum(contractStatuses), "proposed"),
  successCriteria: z.array(successCriterion).check(z.minLength(1, "a list of one or more criteria")),
  nonGoals: notes,
  dependsOn: listOf(z.string()),
  features: listOf(z.string()),
  estimatedFiles: notes,
  generatorNotes: ifValid(z.string()),
  preservesBehaviour: z._default(z.boolean(), false),
});

export type SprintContract = z.output<typeof sprintContractSchema>;
export type SuccessCriterion = z.output<typeof successCriterion>;
