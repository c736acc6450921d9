import * as z from "zod/mini";
import { described, filledText, score, texts, timestamp } from "../rules/fields.js";
import { contractStatuses, verificationMethods } from "./sprint-contract-schema.js";

export const shortestCriterion = 25;

const oneOrMore = z.array(filledText).check(z.minLength(1));

const successCriterion = z.strictObject({
  criterionId: described("A test proves the criterion by holding this id in its name.", filledText),
  description: z.string().check(z.minLength(shortestCriterion)),
  required: z.boolean(),
  verificationMethod: z.enum(verificationMethods),
});

/** What agent-bober's reader asks of a sprint contract, with specproof's addition at the end. */
export const sprintContractDefinition = z.strictObject({
  contractId: filledText,
  specId: filledText,
  sprintNumber: z.int().check(z.gte(1)),
  title: filledText,
  description: filledText,
  status: z.enum(contractStatuses),
  successCriteria: z.array(successCriterion).check(z.minLength(1)),
  nonGoals: oneOrMore,
  stopConditions: oneOrMore,
  definitionOfDone: z.string().check(z.minLength(20)),
  dependsOn: z.optional(described("The contracts that land first.", texts)),
  features: z.optional(described("The spec's features that this sprint builds.", texts)),
  estimatedFiles: z.optional(texts),
  generatorNotes: z.optional(z.string()),
  ambiguityScore: z.optional(score),
  createdAt: z.optional(timestamp),
  updatedAt: z.optional(timestamp),
  preservesBehaviour: z.optional(described("A refactoring: no test has to fail on the old code.", z.boolean())),
});
