export { type Diagnostic, Refusal } from "../formats/diagnostic.js";
export type { Check, CriterionResult, Verdict } from "../formats/verdict.js";
export { type AnswerOptions, type AnswerOutcome, answer, type Interview, type Question } from "./answer.js";
export { type ApplyOptions, type ApplyOutcome, apply } from "./apply.js";
export { type CheckOptions, type CheckOutcome, check } from "./check.js";
export type { ActionOptions, Outcome } from "./outcome.js";
export { type RunOptions, type RunOutcome, run } from "./run.js";
export { type SchemaOptions, type SchemaOutcome, schema } from "./schema.js";
export { type StatusOptions, type StatusOutcome, status } from "./status.js";
