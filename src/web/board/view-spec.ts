import { error, Refusal } from "../../formats/diagnostic.js";
import type { Spec } from "../../formats/spec/spec-schema.js";
import { shellWord } from "../../report/summarise-run.js";
import {
  handleOf,
  listQuestions,
  meaningOf,
  type Question,
  waitingQuestions,
} from "../../sprints/clarification-gate.js";
import { listSpecs, type SpecFile } from "../../sprints/find-spec.js";

type Shown = "specId" | "title" | "description" | "status" | "version" | "features" | "assumptions" | "outOfScope";

export interface SpecView extends Pick<Spec, Shown> {
  file: string;
  requirements: string[];
  next?: string;
  open: Question[];
  /** In the spec's order, open or not. An answer's label is resolved to its option's text. */
  questions: Question[];
}

/** Only a spec that the project lists, so that a request cannot name any other file. */
export function listedSpec(root: string, file: string | null): SpecFile {
  const { specs, diagnostics } = listSpecs(root);
  const found = specs.find((listed) => listed.file === file);
  if (found) return found;
  const causes = diagnostics.filter((diagnostic) => diagnostic.file === file);
  throw new Refusal(causes.length > 0 ? causes : error("spec_not_found", `there is no spec ${file}`));
}

export function viewSpec(specFile: SpecFile): SpecView {
  const { file, spec } = specFile;
  const runnable = !["completed", "abandoned"].includes(spec.status) && waitingQuestions(spec).length === 0;
  const { specId, title, description, status, version, features, assumptions, outOfScope } = spec;
  const open = status === "abandoned" ? [] : waitingQuestions(spec);
  const own = listQuestions(spec);
  return {
    ...{ file, specId, title, description, status, version, features, assumptions, outOfScope },
    requirements: spec.nonFunctionalRequirements.map(({ requirement }) => requirement),
    next: runnable ? `specproof run ${shellWord(handleOf(specFile))}` : undefined,
    open,
    questions: [
      ...own.map((question) => ({
        ...question,
        answer: question.answer && meaningOf(question.answer, question.options),
      })),
      ...open.filter(({ questionId }) => !own.some((question) => question.questionId === questionId)),
    ],
  };
}
