import type { Spec } from "../formats/spec/spec-schema.js";
import type { Sprint } from "../formats/sprint/sprint.js";
import { meaningOf, recordedAnswers } from "./list-questions.js";

/** An answer that names features, itself or in its question, bears on their sprints only. Any other bears on all. */
export function answersFor(spec: Spec, featureIds: string[]): Sprint["answers"] {
  const questions = new Map(spec.clarificationQuestions.map((question) => [question.questionId, question]));
  const kept = new Map(spec.resolvedClarifications.map(({ questionId, question }) => [questionId, question]));
  // An id that is a plain word, such as `search`, turns up in sentences that are not about its feature.
  const ids = spec.features.map(({ featureId }) => featureId).filter((id) => /[\d_-]/.test(id));
  const mine = ids.filter((id) => featureIds.includes(id));

  return [...recordedAnswers(spec)].flatMap(([questionId, given]) => {
    const asked = questions.get(questionId);
    const entry = {
      question: asked?.question ?? kept.get(questionId) ?? `${questionId}:`,
      answer: meaningOf(given, asked?.options),
    };
    const text = tokens(`${entry.question} ${entry.answer}`);
    const named = ids.filter((id) => text.includes(tokens(id)));
    return named.length === 0 || mine.length === 0 || named.some((id) => mine.includes(id)) ? [entry] : [];
  });
}

function tokens(text: string): string {
  return ` ${(text.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? []).join(" ")} `;
}
