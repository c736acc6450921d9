import { quote } from "shell-quote";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { plainLine } from "../formats/plain-text.js";
import { readSpec } from "../formats/spec/read-spec.js";
import { ambiguousFrom, type Spec } from "../formats/spec/spec-schema.js";
import { type SpecFile, specFileOf } from "./find-spec.js";

/** Why no sprint of this spec may run yet, with the command that settles each reason. Empty when they may. */
export function clarificationGate(specFile: SpecFile): Diagnostic[] {
  const { file, text, spec } = specFile;
  if (spec.status === "abandoned") {
    const fix = 'to take it up again, set its status to "ready"';
    throw new Refusal(error("spec_abandoned", `${spec.specId} is abandoned`, { file, fix }));
  }
  const waiting = waitingQuestions(spec);
  if (waiting.length === 0) return [];

  const reading = readSpec(text, file);
  const positions = new Map(spec.clarificationQuestions.map(({ questionId }, index) => [questionId, index]));
  return waiting.map((question) => {
    const command = `specproof answer ${quote([handleOf(specFile), question.questionId])}`;
    const position = positions.get(question.questionId);
    if (position !== undefined) {
      const label = question.options[0]?.label;
      const fix = `${command} ${label ? `${quote([label])} (or another label, or your own words)` : '"your answer"'}`;
      const place = reading.locate(["clarificationQuestions", position]);
      return error("open_question", describe(question), { ...place, fix });
    }
    const settle = `${command} "what to assume where the spec is unclear"`;
    if (spec.status === "needs-clarification") {
      const message = "the status is needs-clarification, though no question is open";
      return error("needs_clarification", message, { ...reading.locate(["status"]), fix: settle });
    }
    const message = `the ambiguity score is ${spec.ambiguityScore}, and no answer is recorded`;
    const fix = `${settle}; or make the spec clearer and lower ambiguityScore below ${ambiguousFrom}`;
    return error("too_ambiguous", message, { ...reading.locate(["ambiguityScore"]), fix });
  });
}

/** The id finds a spec only at its usual place. */
export function handleOf({ file, spec }: SpecFile): string {
  return file === specFileOf(spec.specId) ? spec.specId : file;
}

function describe({ questionId, question, options, recommendation }: Question): string {
  return [
    `${questionId}: ${question}`,
    ...options.map(({ label, description }) => `${label}) ${description}`),
    ...(recommendation ? [`recommended: ${recommendation}`] : []),
  ]
    .map((line) => plainLine(line))
    .join("\n");
}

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
