import * as z from "zod/mini";
import { filledText, ifValid, listOf, notes, orElse, safeId } from "../rules/fields.js";
import { sprintContractSchema } from "../sprint/sprint-contract-schema.js";

export const specStatuses = ["draft", "needs-clarification", "ready", "in-progress", "completed", "abandoned"] as const;
export const priorities = ["must-have", "should-have", "nice-to-have"] as const;

/** From this ambiguity score up, a person has to be asked. */
export const ambiguousFrom = 7;

const prose = orElse(z.string(), "");

const feature = z.object({
  featureId: filledText,
  title: prose,
  description: prose,
  // An unknown priority is held to the highest standard.
  priority: orElse(z.enum(priorities), "must-have"),
  acceptanceCriteria: listOf(filledText),
  dependencies: listOf(z.string()),
});

const question = z.object({
  questionId: filledText,
  category: ifValid(z.string()),
  question: filledText,
  options: listOf(z.object({ label: prose, description: prose })),
  recommendation: ifValid(z.string()),
  ambiguityWeight: ifValid(z.number()),
});

const answer = z.object({
  questionId: prose,
  answer: z.string(),
  resolvedAt: ifValid(z.string()),
  resolvedBy: ifValid(z.string()),
  /** Some planners keep the question here, and drop it from clarificationQuestions. */
  question: ifValid(z.string()),
});

const requirement = z.object({
  category: ifValid(z.string()),
  requirement: filledText,
  verificationMethod: ifValid(z.string()),
});

const feedback = z.object({
  text: z.string(),
  givenAt: ifValid(z.string()),
  /** The sprints that it concerns, each with the input hash of the commit that was reviewed. */
  sprints: z.record(z.string(), z.string()),
});

const fields = z.object({
  specId: safeId,
  version: orElse(z.int(), 1),
  title: prose,
  description: prose,
  mode: ifValid(z.string()),
  preset: ifValid(z.string()),
  status: z._default(z.enum(specStatuses), "draft"),
  ambiguityScore: z.optional(z.number()),
  clarificationQuestions: listOf(question),
  resolvedClarifications: listOf(answer),
  assumptions: notes,
  outOfScope: notes,
  constraints: notes,
  features: listOf(feature),
  nonFunctionalRequirements: listOf(requirement),
  sprints: listOf(z.union([z.string(), sprintContractSchema], "a contract's id")),
  techNotes: z.optional(z.unknown()),
  /** Where it came from: a mission's feature, another tool's folder, a long request. And what reviewers said of it. */
  metadata: ifValid(
    z.object({
      feature: ifValid(z.string()),
      source: ifValid(z.string()),
      request: ifValid(z.string()),
      reviewFeedback: ifValid(z.array(feedback)),
    }),
  ),
});

/** A PlanSpec as it is run. */
export const specSchema = z.pipe(
  fields,
  z.transform(({ sprints, ...spec }) => ({
    ...spec,
    sprints: sprints.map((sprint) => (typeof sprint === "string" ? sprint : sprint.contractId)),
    inlineContracts: sprints.filter((sprint) => typeof sprint !== "string"),
  })),
);

export type Spec = z.output<typeof specSchema>;
export type Feature = z.output<typeof feature>;
export type Feedback = z.output<typeof feedback>;
type StoredQuestion = z.output<typeof question>;

/** The questions that still wait for a person. A blank answer settles nothing. */
export function openQuestions({ clarificationQuestions, resolvedClarifications }: Spec): StoredQuestion[] {
  const answered = new Set(
    resolvedClarifications.flatMap(({ questionId, answer }) => (answer.trim() ? [questionId] : [])),
  );
  return clarificationQuestions.filter(({ questionId }) => !answered.has(questionId));
}
