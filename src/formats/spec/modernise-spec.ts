import { isRecord } from "../json/is-record.js";
import { moderniseContract } from "../sprint/modernise-contract.js";
import { priorities } from "./spec-schema.js";

type Fields = Record<string, unknown>;

/** Older specs have `id`, `nonFunctional`, short priorities, plain text for objects, and whole contracts in `sprints`. */
export function moderniseSpec(spec: Fields): Fields {
  const specId = spec.specId ?? spec.id;
  return {
    ...spec,
    specId,
    features: eachOf(spec.features, (feature, index) => ({
      featureId: feature.id ?? `feat-${index + 1}`,
      ...feature,
      priority: priorityOf(feature.priority),
    })),
    clarificationQuestions: eachOf(spec.clarificationQuestions, (question) => ({
      ...question,
      options: eachOf(fromText(question.options, "description"), (option, index) => ({
        label: String(index + 1),
        ...option,
      })),
    })),
    nonFunctionalRequirements: eachOf(
      fromText(spec.nonFunctionalRequirements ?? spec.nonFunctional, "requirement"),
      (requirement) => ({ requirement: requirement.description, ...requirement }),
    ),
    sprints: eachOf(spec.sprints, (sprint) =>
      "successCriteria" in sprint
        ? moderniseContract({ specId, ...sprint })
        : (sprint.contractId ?? sprint.id ?? sprint),
    ),
  };
}

/** What is not a list of objects is left as it is, for the schema to report. */
function eachOf(list: unknown, modernise: (item: Fields, index: number) => unknown): unknown {
  return Array.isArray(list) ? list.map((item, index) => (isRecord(item) ? modernise(item, index) : item)) : list;
}

function fromText(list: unknown, key: string): unknown {
  return Array.isArray(list) ? list.map((item) => (typeof item === "string" ? { [key]: item } : item)) : list;
}

function priorityOf(given: unknown): unknown {
  const word = typeof given === "string" ? /^[a-z]+/.exec(given.trim().toLowerCase())?.[0] : undefined;
  return word === "could" ? "nice-to-have" : priorities.find((priority) => priority.startsWith(`${word}-`));
}
