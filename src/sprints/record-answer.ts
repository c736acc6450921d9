import { error, Refusal } from "../formats/diagnostic.js";
import { fieldsOf, itemsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import { listQuestions, meaningOf, type Question, waitingQuestions } from "./clarification-gate.js";
import type { SpecFile } from "./find-spec.js";
import { appendEdit, type SpecEdit, updateSpec } from "./update-spec.js";

/** Writes one answer into the spec, with the status and version that follow from it. */
export function recordAnswer(root: string, { file, text, spec }: SpecFile, id: string, given: string): void {
  const question = findQuestion(spec, id);
  const { questionId, options, answer: before } = question;
  const answer = given.trim();
  if (answer === "") {
    throw new Refusal(
      error("empty_answer", `the answer to ${questionId} is empty`, { fix: "give a label or some words" }),
    );
  }
  if (before !== undefined && meaningOf(before, options) === meaningOf(answer, options)) return;

  const document = accept(parseJson(text, file));
  const entry = { questionId, answer, resolvedAt: new Date().toISOString(), resolvedBy: "user" };
  const position = itemsOf(fieldsOf(document).resolvedClarifications).findLastIndex(
    (stored) => fieldsOf(stored).questionId === questionId,
  );
  const edits: SpecEdit[] = [];
  if (!spec.clarificationQuestions.some((asked) => asked.questionId === questionId)) {
    const asked = { questionId, category: "other", question: question.question };
    edits.push(...appendEdit(document, "clarificationQuestions", [asked]));
  }
  if (position < 0) edits.push(...appendEdit(document, "resolvedClarifications", [entry]));
  else
    edits.push(
      ...Object.entries(entry).map(([key, value]) => ({ path: ["resolvedClarifications", position, key], value })),
    );

  const started = spec.status === "in-progress" || spec.status === "completed";
  if (before !== undefined || started) edits.push({ path: ["version"], value: spec.version + 1 });
  const last = listQuestions(spec).every((other) => other.answer !== undefined || other.questionId === questionId);
  if (last && spec.status !== "in-progress") edits.push({ path: ["status"], value: "ready" });
  if (!last && spec.status === "completed") edits.push({ path: ["status"], value: "needs-clarification" });
  updateSpec(root, file, edits);
}

/** A question by its id, in any case. */
export function findQuestion(spec: Spec, id: string): Question {
  const questions = [...listQuestions(spec), ...waitingQuestions(spec)];
  const found =
    questions.find(({ questionId }) => questionId === id) ??
    questions.find(({ questionId }) => questionId.toLowerCase() === id.toLowerCase());
  if (found) return found;
  const ids = [...new Set(questions.map(({ questionId }) => questionId))];
  const fix = ids.length > 0 ? `use one of ${ids.join(", ")}` : "it asks none, so it can be run as it is";
  throw new Refusal(error("unknown_question", `${spec.specId} has no question ${id}`, { fix }));
}
