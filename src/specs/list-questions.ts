import { ambiguousFrom, type Spec } from "../formats/spec/spec-schema.js";

export interface Question {
  questionId: string;
  question: string;
  options: { label: string; description: string }[];
  recommendation?: string;
  /** The latest recorded answer, as it was given. */
  answer?: string;
}

/** The spec's own questions, each with its answer if it has one. */
export function listQuestions(spec: Spec): Question[] {
  const answers = recordedAnswers(spec);
  return spec.clarificationQuestions.map(({ questionId, question, options, recommendation }) => ({
    questionId,
    question,
    options,
    recommendation,
    answer: answers.get(questionId),
  }));
}

/** What a person has yet to answer. A spec that calls itself unclear but asks nothing gets one question of ours. */
export function waitingQuestions(spec: Spec): Question[] {
  const questions = listQuestions(spec);
  const open = questions.filter(({ answer }) => answer === undefined);
  if (open.length > 0) return open;
  const unsettled = (spec.ambiguityScore ?? 0) >= ambiguousFrom && recordedAnswers(spec).size === 0;
  if (!unsettled && spec.status !== "needs-clarification") return [];

  const taken = new Set([...questions, ...spec.resolvedClarifications].map(({ questionId }) => questionId));
  let number = 1;
  while (taken.has(`Q${number}`)) number += 1;
  return [{ questionId: `Q${number}`, question: "What should be assumed where the spec is unclear?", options: [] }];
}

/** By question id. The last entry counts, and a blank one is no answer. */
export function recordedAnswers(spec: Spec): Map<string, string> {
  const given = spec.resolvedClarifications.filter(({ answer }) => answer.trim() !== "");
  return new Map(given.map(({ questionId, answer }) => [questionId, answer.trim()]));
}

/** An option's text when the answer is just its label (`b`, `B)`), else the answer itself. */
export function meaningOf(answer: string, options: Question["options"] = []): string {
  const bare = (label: string): string =>
    label
      .trim()
      .replace(/^\(|[).]$/g, "")
      .toLowerCase();
  return options.find(({ label }) => bare(label) === bare(answer))?.description || answer;
}
