import { fenceText } from "../../../formats/plain-text.js";
import type { Focus } from "../../../languages/focus-definitions.js";
import { readPrompt } from "../../../models/read-prompt.js";
import { describeFeedback } from "../../describe-feedback.js";
import type { Excerpt } from "./choose-excerpts.js";
import type { Material } from "./gather-material.js";
import { filesMarked, type LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";

export interface StepInput extends Material {
  step: LinkedStep;
  /** The target as it is now, if it exists. */
  target: string | undefined;
  refusal?: { reply: string; problem: string };
  repair?: string;
  /** The failed attempt is not in `target`. */
  afresh?: boolean;
  /** The model copies what it is shown, and forgets what it was told first. */
  tiny?: boolean;
  /** The model does best with few words, and with little to write. */
  small?: boolean;
  /** It is one of several fresh tries. */
  isCandidate?: boolean;
  plainly?: boolean;
  /** Ask only for the definitions that change. */
  definitions?: boolean;
  /** Its last two replies could not be used, so it is asked for another form. */
  oftenRefused?: boolean;
  /** It may answer a repair by saying that the fault lies in another file. */
  mayRefer?: boolean;
  /** Ask for search/replace blocks in place of the whole file. */
  edits?: boolean;
  /** Shown in place of a target that is too long even to read. */
  excerpts?: Excerpt[];
  /** Shown in place of a long target, when only definitions are asked for. */
  focus?: Focus;
  aboutDocs?: boolean;
}

/** Stable parts come first, so that a server can reuse its cache from one step to the next. */
export interface Request {
  instructions: string;
  shared: string;
  own: string;
}

export type Composing = Pick<PlanRun, "plan" | "sprint" | "hint">;

export function composeRequest({ plan, sprint, hint }: Composing, input: StepInput): Request {
  const { step, outputs, refusal, repair } = input;
  // Edits to an outdated copy of the target would not match.
  const loaded = input.loaded.filter(({ file, text }) => file !== step.file || text === input.target);
  const shared = [
    section("Objective", plan.context.objective),
    section("Constraints", list(plan.context.constraints)),
    section("Criteria", list(sprint?.criteria.map(({ id, text }) => `${id}: ${text}`))),
    section("Answers to questions", list(sprint?.answers.map(({ question, answer }) => `${question} ${answer}`))),
    section("Feedback", describeFeedback(sprint)),
    section("Other files in the project", list(filesMarked(plan, "REFERENCE"))),
    ...loaded.map(({ file, text }) => section(`File ${file}`, fenceText(text, file))),
  ];
  const own = [
    ...outputs.map(({ id, description, file, text, excerpts }) =>
      file === undefined
        ? section(`Result of step ${id}: ${description}`, text)
        : section(`File ${file}`, excerpts ? showExcerpts(excerpts, file) : fenceText(text, file)),
    ),
    // Working code that comes after the task is copied as it is. A short file reads best as a bare request has it.
    ...(input.definitions && !input.focus
      ? [step.prompt, targetSection(input)]
      : [targetSection(input), section("Task", step.prompt)]),
    formatDemand(step),
    section("Advice from the user", hint),
    repair && readPrompt(`step/${repairWording(input)}`, { failures: repair, file: step.file ?? "" }),
    refusal && readPrompt("step/refused", { reply: fenceText(refusal.reply), problem: refusal.problem }),
    closingDemand(input),
    input.mayRefer ? readPrompt("step/fault-elsewhere", { file: step.file ?? "" }) : "",
  ];
  const instructions = instructionsFor(input);
  return {
    instructions: instructions ? readPrompt(`step/${instructions}`) : "",
    shared: join(shared),
    own: join(own),
  };
}

function repairWording({ afresh, target, isCandidate }: StepInput): string {
  if (afresh && isCandidate) return "avoid-failure";
  return afresh || target === undefined ? "start-afresh" : "repair";
}

/** Shown a fault, a small model forgets its instructions and writes an essay with several drafts. */
function closingDemand(input: StepInput): string | undefined {
  const { step, edits, definitions, focus, plainly, repair, refusal, tiny } = input;
  const { file } = step;
  if (definitions) {
    const demands = [
      focus?.named ? "only-those" : sparesDocs(input) ? "only-bodies" : "only-definitions",
      plainly && "write-plainly",
    ];
    return demands.flatMap((name) => (name ? readPrompt(`step/${name}`) : [])).join(" ");
  }
  return (repair || refusal || tiny) && !edits ? file && readPrompt("step/only-the-file", { file }) : undefined;
}

/**
 * A small model does best under the system prompt that it was trained with, which its server supplies. But it then
 * copies every docstring, whatever else it is told, which doubles the cost of a candidate or of real code.
 */
function instructionsFor(input: StepInput): string | undefined {
  const { step, edits, definitions } = input;
  const { type, file } = step;
  if (definitions) return sparesDocs(input) ? "only-code" : undefined;
  if (edits) return "edit-file";
  if (file !== undefined) return "write-file";
  return type === "analysis" || type === "decision" ? type : "write-code";
}

const sparesDocs = ({ isCandidate, focus, aboutDocs }: StepInput): boolean =>
  Boolean(isCandidate || focus) && !aboutDocs;

function targetSection({
  step: { file },
  target,
  loaded,
  excerpts,
  definitions,
  focus,
}: StepInput): string | undefined {
  if (file === undefined) return undefined;
  const title = definitions ? file : `The file to write: ${file}`;
  if (target === undefined) return section(title, "It does not exist yet.");
  if (definitions && focus) return showFocus(focus, file);
  if (excerpts) return section(title, showExcerpts(excerpts, file));
  const shownAbove = loaded.some((shown) => shown.file === file && shown.text === target);
  return section(title, shownAbove ? "Its present text is shown above." : fenceText(target, file));
}

/** A small model copies its block from the top, so what it is to change stands in one of its own. */
function showFocus({ named, used }: Focus, file: string): string {
  return join([
    section(`Already in ${file}, to use and not to repeat`, used && fenceText(used, file)),
    section(`To change in ${file}`, named && fenceText(named, file)),
  ]);
}

export function showExcerpts(excerpts: Excerpt[], file: string): string {
  const parts = excerpts.map(({ from, to, text }) => `Lines ${from} to ${to}:\n${fenceText(text, file)}`);
  return join(["Only these parts of it are shown.", ...parts]);
}

function formatDemand({ validation, file = ".json" }: LinkedStep): string | undefined {
  if (validation?.type === "json") return "The result must be valid JSON.";
  if (validation?.type !== "contains_keys" || !validation.keys?.length) return undefined;
  const keys = validation.keys.map((key) => JSON.stringify(key)).join(", ");
  return `The result must ${file.endsWith(".json") ? "be a JSON object with the keys" : "hold the names"} ${keys}.`;
}

function section(title: string, body: string | undefined): string | undefined {
  return body ? `## ${title}\n\n${body}` : undefined;
}

function list(items: readonly string[] = []): string {
  return items.map((item) => `- ${item}`).join("\n");
}

function join(parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
