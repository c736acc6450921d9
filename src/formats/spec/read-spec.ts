import { fieldsOf, isRecord } from "../json/is-record.js";
import type { Finding, Path, Reading } from "../reading.js";
import { checkDependencies, checkUnique } from "../rules/check-dependencies.js";
import { readDocument } from "../rules/read-document.js";
import { shown, suggestChoice } from "../rules/suggest-choice.js";
import { contractRelations, moderniseContract } from "../sprint/sprint-contract-schema.js";
import { leadingLabel } from "./list-promises.js";
import { specDefinition } from "./spec-definition.js";
import { ambiguousFrom, openQuestions, priorities, type Spec, specSchema } from "./spec-schema.js";

const rules = [featureGraph, uniqueIds, inlineContracts, strayAnswers, statusFitsQuestions, hasWork, stackFitsMode];

export function readSpec(text: string, file: string): Reading<Spec> {
  return readDocument(text, file, {
    usable: specSchema,
    definition: specDefinition,
    closed: true,
    modernise: moderniseSpec,
    relations: (spec) => rules.flatMap((rule) => rule(spec)),
  });
}

function departure(code: string, path: Path, message: string, fix: string): Finding[] {
  return [{ severity: "warning", code, path, message, fix }];
}

function featureGraph({ features }: Spec): Finding[] {
  const graph = features.map(({ featureId, dependencies }, index) => ({
    id: featureId,
    dependsOn: dependencies,
    idPath: ["features", index, "featureId"],
    listPath: ["features", index, "dependencies"],
  }));
  return checkDependencies("feature", graph);
}

function uniqueIds({ features, clarificationQuestions, sprints }: Spec): Finding[] {
  const criteria = features.flatMap(({ featureId, acceptanceCriteria }, feature) => {
    const labelled = acceptanceCriteria.flatMap((text, index) => {
      const label = leadingLabel(text);
      return label ? [{ id: `${featureId}/${label}`, idPath: ["features", feature, "acceptanceCriteria", index] }] : [];
    });
    return checkUnique("criterion", labelled);
  });
  const questions = clarificationQuestions.map(({ questionId }, index) => ({
    id: questionId,
    idPath: ["clarificationQuestions", index, "questionId"],
  }));
  const listed = sprints.map((id, index) => ({ id, idPath: ["sprints", index] }));
  return [...criteria, ...checkUnique("question", questions), ...checkUnique("sprint", listed)];
}

function inlineContracts(spec: Spec): Finding[] {
  const positions = new Map(spec.sprints.map((id, index) => [id, index]));
  return spec.inlineContracts.flatMap((contract) => {
    const above = ["sprints", positions.get(contract.contractId) ?? 0];
    return contractRelations(contract).map((finding) => ({ ...finding, path: [...above, ...finding.path] }));
  });
}

function strayAnswers({ clarificationQuestions, resolvedClarifications }: Spec): Finding[] {
  const ids = clarificationQuestions.map(({ questionId }) => questionId);
  const asked = new Set(ids);
  return resolvedClarifications.flatMap(({ questionId }, index) => {
    if (asked.has(questionId)) return [];
    const message = `this answers ${shown(questionId)}, which is not in clarificationQuestions`;
    const fix = ids.length > 0 ? suggestChoice(questionId, ids) : "add the question, or remove the answer";
    return departure("unknown_question", ["resolvedClarifications", index, "questionId"], message, fix);
  });
}

function statusFitsQuestions(spec: Spec): Finding[] {
  const { status, specId, ambiguityScore = 0 } = spec;
  const [open] = openQuestions(spec);
  const mismatch = (message: string, fix: string): Finding[] => departure("status_mismatch", ["status"], message, fix);
  if (status === "abandoned") return [];
  if (status === "needs-clarification") {
    if (open) return [];
    return mismatch(
      "the status is needs-clarification, but no question is open",
      "add the question, or set it to ready",
    );
  }
  if (open) {
    const fix = `set it to needs-clarification, or run: specproof answer ${specId}`;
    return mismatch(`the status is ${status}, but question ${open.questionId} is open`, fix);
  }
  if (ambiguityScore < ambiguousFrom || spec.resolvedClarifications.length > 0) return [];
  const message = `the status is ${status}, but the ambiguity score is ${ambiguityScore} and nothing was clarified`;
  return mismatch(message, "set it to needs-clarification and add a question, or lower the score");
}

/** A planner that is still asking may not have divided the work yet. */
function hasWork({ features, status }: Spec): Finding[] {
  if (features.length > 0 || status === "needs-clarification" || status === "abandoned") return [];
  return departure("no_features", ["features"], "the spec has no features", "add one, with its acceptanceCriteria");
}

function stackFitsMode({ mode, techNotes }: Spec): Finding[] {
  if (mode !== "brownfield" || !fieldsOf(techNotes).suggestedStack) return [];
  const message = "techNotes.suggestedStack is for greenfield projects, and the mode is brownfield";
  return departure("mode_mismatch", ["techNotes", "suggestedStack"], message, "move it to techNotes.existingPatterns");
}

type Fields = Record<string, unknown>;

/** Older specs have `id`, `nonFunctional`, short priorities, plain text for objects, and whole contracts in `sprints`. */
function moderniseSpec(spec: Fields): Fields {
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
