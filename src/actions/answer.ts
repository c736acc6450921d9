import { existsSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import {
  clarificationGate,
  handleOf,
  meaningOf,
  type Question,
  waitingQuestions,
} from "../sprints/clarification-gate.js";
import { findSpec, listSpecs } from "../sprints/find-spec.js";
import { findQuestion, recordAnswer } from "../sprints/record-answer.js";
import { findProject } from "../workspace/find-project.js";
import { withFileLock } from "../workspace/lock.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export type { Question };

/** A person at hand, to ask for what the options leave out. Undefined means that they gave up. */
export interface Interview {
  chooseSpec(specs: { file: string; specId: string; title: string }[]): Promise<string | undefined>;
  ask(question: Question): Promise<string | undefined>;
}

export interface AnswerOptions extends ActionOptions {
  /** A spec's id or file. The default is the one spec that is waiting. */
  spec?: string;
  /** The default is every open question in turn. */
  questionId?: string;
  /** An option's label, or free text. */
  answer?: string;
  /** @internal The only answer that may be replaced, or "" for none: a page may be out of date. */
  replaces?: string;
  /** Without it, what is missing is listed and the exit code is 3. */
  interview?: Interview;
}

export interface AnswerOutcome extends Outcome {
  /** Absent when no one spec was settled on. `handle` names it in a command. */
  spec?: { specId: string; file: string; handle: string; status: Spec["status"]; version: number };
  /** With a label resolved to its option's text. */
  answered: { questionId: string; answer: string }[];
  open: Question[];
}

/** Records answers to a spec's clarification questions. The last one makes the spec ready. */
export async function answer(options: AnswerOptions = {}): Promise<AnswerOutcome> {
  const root = findProject(options);
  if (options.spec === undefined) return answerWaitingSpec(root, options);
  if (options.answer !== undefined && options.questionId === undefined) {
    throw new Refusal(error("bad_usage", "an answer needs its question", { fix: "give questionId too" }));
  }
  const fromHere = path.resolve(options.cwd ?? ".", options.spec);
  let found = findSpec(root, options.spec.endsWith(".json") && existsSync(fromHere) ? fromHere : options.spec);
  // Refuses an abandoned spec.
  clarificationGate(found);

  const { questionId } = options;
  const questions = questionId === undefined ? waitingQuestions(found.spec) : [findQuestion(found.spec, questionId)];
  const answered: AnswerOutcome["answered"] = [];
  for (const question of questions) {
    const given = options.answer ?? (await options.interview?.ask(question));
    if (given === undefined) break;
    // The file may have been edited while the person was thinking.
    withFileLock(root, () => {
      const now = findSpec(root, found.file);
      const { answer: before, options: choices } = findQuestion(now.spec, question.questionId);
      const standing = before && meaningOf(before, choices);
      if (options.replaces !== undefined && standing && standing !== options.replaces) {
        const message = `${question.questionId} has been answered meanwhile: ${standing}`;
        throw new Refusal(error("already_answered", message, { fix: "send yours again, to replace that one" }));
      }
      recordAnswer(root, now, question.questionId, given);
    });
    answered.push({ questionId: question.questionId, answer: meaningOf(given.trim(), question.options) });
    found = findSpec(root, found.file);
  }

  const { specId, status, version } = found.spec;
  const spec = { specId, file: found.file, handle: handleOf(found), status, version };
  const result = { spec, answered, open: waitingQuestions(found.spec) };
  const gate = clarificationGate(found);
  if (answered.length === questions.length) {
    const remaining = gate.map((diagnostic) => ({ ...diagnostic, severity: "warning" as const }));
    return { ...outcome(0, remaining), ...result };
  }
  const fix = "give the new answer after the question's id";
  const unchanged = error("answer_missing", `no new answer to ${questionId} was given`, { fix });
  return { ...outcome(3, gate.length > 0 ? gate : [unchanged]), ...result };
}

async function answerWaitingSpec(root: string, options: AnswerOptions): Promise<AnswerOutcome> {
  const { specs, diagnostics } = listSpecs(root);
  const waiting = specs.filter(({ spec }) => spec.status !== "abandoned" && waitingQuestions(spec).length > 0);
  const choices = waiting.map(({ file, spec: { specId, title } }) => ({ file, specId, title }));
  const file = choices.length > 1 ? await options.interview?.chooseSpec(choices) : choices[0]?.file;
  if (file === undefined) {
    const reasons = waiting.flatMap((found) => clarificationGate(found));
    return { ...outcome(reasons.length > 0 ? 3 : 0, [...diagnostics, ...reasons]), answered: [], open: [] };
  }
  const result = await answer({ ...options, spec: path.resolve(root, file) });
  return { ...result, diagnostics: [...diagnostics, ...result.diagnostics] };
}
