import { specCriteria } from "../../formats/spec/list-criteria.js";
import type { SpecFile } from "../../specs/find-spec.js";
import { listQuestions, meaningOf } from "../../specs/list-questions.js";

/** What a person approves. A change to any of it needs approving again; a spec's status and dates are no part of it. */
export interface Proposal {
  file: string;
  title: string;
  features: { featureId: string; title: string; description: string; priority: string }[];
  criteria: { id: string; text: string }[];
  answers: { question: string; answer: string }[];
}

export function proposalOf({ file, spec }: SpecFile): Proposal {
  return {
    file,
    title: spec.title,
    features: spec.features.map(({ featureId, title, description, priority }) => ({
      featureId,
      title,
      description,
      priority,
    })),
    criteria: specCriteria(spec, []).map(({ id, text }) => ({ id, text })),
    answers: listQuestions(spec).map(({ question, answer = "", options }) => ({
      question,
      answer: meaningOf(answer, options),
    })),
  };
}
