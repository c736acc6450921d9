import { specCriteria } from "../../formats/spec/list-criteria.js";
import { promisesOfFeature, promisesOfRequirements } from "../../formats/spec/list-promises.js";
import type { Criterion } from "../../formats/verdict.js";
import { listQuestions, meaningOf } from "../../sprints/clarification-gate.js";
import type { SpecFile } from "../../sprints/find-spec.js";

/** What a person approves. A change to any of it needs approving again; a spec's status and dates are no part of it. */
export interface Proposal {
  file: string;
  title: string;
  features: { featureId: string; title: string; description: string; priority: string; dependencies?: string[] }[];
  /** `method` is absent where a test of its own decides the criterion, and `testKind` where any test will do. */
  criteria: (Pick<Criterion, "id" | "text" | "preservesBehaviour"> &
    Partial<Pick<Criterion, "method">> & { testKind?: string })[];
  answers: { question: string; answer: string }[];
}

const kindNames: Record<string, string> = { playwright: "in a browser", "api-check": "through the API" };

export function proposalOf({ file, spec }: SpecFile): Proposal {
  const promises = spec.features.flatMap((feature) => promisesOfFeature(spec, feature));
  const kinds = new Map(
    [...promises, ...promisesOfRequirements(spec)]
      .filter(({ verificationMethod }) => verificationMethod in kindNames)
      .map(({ id, verificationMethod }) => [id, verificationMethod]),
  );
  return {
    file,
    title: spec.title,
    features: spec.features.map(({ featureId, title, description, priority, dependencies }) => ({
      featureId,
      title,
      description,
      priority,
      ...(dependencies.length > 0 && { dependencies }),
    })),
    criteria: specCriteria(spec, []).map(({ id, text, method, preservesBehaviour }) => ({
      id,
      text,
      ...(method !== "test" && { method }),
      ...(kinds.has(id) && { testKind: kinds.get(id) }),
      ...(preservesBehaviour && { preservesBehaviour }),
    })),
    answers: listQuestions(spec).map(({ question, answer = "", options }) => ({
      question,
      answer: meaningOf(answer, options),
    })),
  };
}

/** A criterion's words, and how it is judged where that is not by a test that fails on the old code. */
export function describeCriterion({
  text,
  method,
  testKind,
  preservesBehaviour,
}: Proposal["criteria"][number]): string {
  const gate = method === "suite" ? "test" : method;
  const notes = [
    method && (method === "manual" ? "manual: yours to check" : `by the ${gate} gate`),
    testKind && kindNames[testKind],
    preservesBehaviour && "preserves behaviour",
  ].filter(Boolean);
  return notes.length > 0 ? `${text} [${notes.join("; ")}]` : text;
}
