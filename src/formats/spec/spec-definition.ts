import * as z from "zod/mini";
import { described, filledText, texts, timestamp } from "../rules/fields.js";
import { isTestable } from "./criterion-marks.js";
import { priorities, specStatuses } from "./spec-schema.js";

const levels = ["low", "medium", "high"] as const;

const questionCategories = [
  "scope",
  "user-personas",
  "data-model",
  "tech-constraints",
  "design-ux",
  "integrations",
  "non-functional",
  "error-handling",
  "integration-risk",
  "pattern-conflict",
  "regression-risk",
  "other",
] as const;

/** The format says "number", but its home tool reads only whole ones. */
const score = z.int().check(z.gte(0), z.lte(10));

export const sentenceBreak = /[.!?]["'”’)\]`]?\s+(?=[^\p{Ll}\s])|[。！？](?=.)/gu;
const twoOrThreeSentences = z.refine<string>(
  (text) => [1, 2].includes(text.match(sentenceBreak)?.length ?? 0),
  "two or three sentences",
);

const criterion = z.string().check(
  z.regex(/^AC\d+:/, 'text that starts with its number: "AC1: When …, then …"'),
  z.refine(isTestable, {
    error: 'something that a test can decide: "When <action>, then <result>"',
    params: { code: "untestable_criterion" },
  }),
);

const feature = z.strictObject({
  featureId: z.string().check(z.regex(/^feat-\d+$/, "feat- and a number, such as feat-1")),
  title: filledText,
  description: filledText,
  priority: z.enum(priorities),
  acceptanceCriteria: described("A test proves one by name: feat-1/AC2.", z.array(criterion).check(z.minLength(1))),
  dependencies: z.optional(described("The features that are built first.", texts)),
  estimatedComplexity: z.enum(levels),
});

const question = z.strictObject({
  questionId: filledText,
  category: z.enum(questionCategories),
  question: z.string().check(z.regex(/[?？؟]$/, "a question that ends in ?")),
  options: z.optional(z.array(z.strictObject({ label: z.string(), description: z.string() }))),
  recommendation: z.optional(z.string()),
  ambiguityWeight: z.optional(score),
});

const answer = z.strictObject({
  questionId: filledText,
  answer: filledText,
  resolvedAt: timestamp,
  resolvedBy: z.enum(["user", "planner"]),
});

const requirement = z.strictObject({
  category: z.enum(["performance", "security", "accessibility", "reliability", "maintainability"]),
  requirement: filledText,
  verificationMethod: filledText,
});

const techNotes = z.looseObject({
  suggestedStack: z.optional(z.string()),
  integrationPoints: z.optional(texts),
  dataModel: z.optional(z.string()),
  securityConsiderations: z.optional(texts),
  existingPatterns: z.optional(z.string()),
});

const metadata = z.looseObject({
  estimatedTotalDuration: z.optional(z.string()),
  riskLevel: z.optional(z.enum(levels)),
  riskNotes: z.optional(z.string()),
});

const specId = /^spec-\d{4}(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])-[a-z0-9][a-z0-9-]{0,29}$/;

/** The PlanSpec to the letter. The last four keys are not in it, but editors and its home tool add them. */
export const specDefinition = z.strictObject({
  specId: z.string().check(z.regex(specId, "spec-YYYYMMDD-slug, with a slug of up to 30 of a-z, 0-9 and -")),
  version: z.int().check(z.gte(1)),
  createdAt: timestamp,
  updatedAt: timestamp,
  title: z.string().check(z.minLength(3), z.maxLength(80)),
  description: described("Two or three sentences.", z.string().check(twoOrThreeSentences)),
  mode: z.enum(["greenfield", "brownfield"]),
  preset: z.optional(z.string()),
  status: z.enum(specStatuses),
  ambiguityScore: z.optional(described("From 7 up, no sprint runs until a question is answered.", score)),
  clarificationQuestions: z.optional(described("No sprint runs while one has no answer.", z.array(question))),
  resolvedClarifications: z.optional(z.array(answer)),
  assumptions: z.optional(texts),
  outOfScope: z.optional(texts),
  features: z.array(feature),
  nonFunctionalRequirements: z.optional(z.array(requirement)),
  techNotes: z.optional(techNotes),
  sprints: z.optional(described("Contract ids, in the order that they start.", texts)),
  metadata: z.optional(metadata),
  $schema: z.optional(z.string()),
  completedAt: z.optional(timestamp),
  constraints: z.optional(texts),
  techStack: z.optional(texts),
});
