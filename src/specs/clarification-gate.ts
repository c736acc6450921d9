import { quote } from "shell-quote";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { plainLine } from "../formats/plain-text.js";
import { readSpec } from "../formats/spec/read-spec.js";
import { ambiguousFrom } from "../formats/spec/spec-schema.js";
import type { SpecFile } from "./find-spec.js";
import { type Question, waitingQuestions } from "./list-questions.js";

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
  return file === `.bober/specs/${spec.specId}.json` ? spec.specId : file;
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
