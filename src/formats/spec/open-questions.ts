import type { Question, Spec } from "./spec-schema.js";

/** The questions that still wait for a person. A blank answer settles nothing. */
export function openQuestions({ clarificationQuestions, resolvedClarifications }: Spec): Question[] {
  const answered = new Set(
    resolvedClarifications.flatMap(({ questionId, answer }) => (answer.trim() ? [questionId] : [])),
  );
  return clarificationQuestions.filter(({ questionId }) => !answered.has(questionId));
}
