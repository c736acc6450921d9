export { type Diagnostic, Refusal } from "../formats/diagnostic.js";
export type { Check, CriterionResult, Verdict } from "../formats/verdict.js";
export { type AnswerOptions, type AnswerOutcome, answer, type Interview, type Question } from "./answer.js";
export type { ActionOptions, Outcome } from "./outcome.js";
