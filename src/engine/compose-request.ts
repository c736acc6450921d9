import { fenceText } from "../formats/fence-text.js";
import { readAsset } from "../workspace/package-file.js";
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
  /** Its last edits were refused, again and again. */
  failsAtEdits?: boolean;
  /** It may answer a repair by saying that the fault lies in another file. */
  mayRefer?: boolean;
  /** Ask for search/replace blocks in place of the whole file. */
  edits?: boolean;
  /** Shown in place of a target that is too long even to read. */
  excerpts?: Excerpt[];
}

/** Stable parts come first, so that a server can reuse its cache from one step to the next. */
export interface Request {
  instructions: string;
  shared: string;
  own: string;
}

export function composeRequest(
  { plan, sprint, hint }: Pick<PlanRun, "plan" | "sprint" | "hint">,
  input: StepInput,
): Request {
  const { step, outputs, refusal, repair } = input;
  // Edits to an outdated copy of the target would not match.
  const loaded = input.loaded.filter(({ file, text }) => file !== step.file || text === input.target);
  const shared = [
    section("Objective", plan.context.objective),
    section("Constraints", list(plan.context.constraints)),
    section("Criteria", list(sprint?.criteria.map(({ id, text }) => `${id}: ${text}`))),
    section("Answers to questions", list(sprint?.answers.map(({ question, answer }) => `${question} ${answer}`))),
    section("Other files in the project", list(filesMarked(plan, "REFERENCE"))),
    ...loaded.map(({ file, text }) => section(`File ${file}`, fenceText(text, file))),
  ];
  const own = [
    ...outputs.map(({ id, description, file, text, excerpts }) =>
      file === undefined
        ? section(`Result of step ${id}: ${description}`, text)
        : section(`File ${file}`, excerpts ? showExcerpts(excerpts, file) : fenceText(text, file)),
    ),
    targetSection(input),
    section("Task", step.prompt),
    formatDemand(step),
    section("Advice from the user", hint),
    repair &&
      readAsset(`prompts/${input.afresh || input.target === undefined ? "start-afresh" : "repair"}.md`, {
        failures: repair,
        file: step.file ?? "",
      }),
    refusal && readAsset("prompts/refused.md", { reply: fenceText(refusal.reply), problem: refusal.problem }),
    // Shown a fault, a small model forgets its instructions and writes an essay with several drafts.
    (repair || refusal || input.tiny) && !input.edits
      ? step.file && readAsset("prompts/only-the-file.md", { file: step.file })
      : "",
    input.mayRefer ? readAsset("prompts/fault-elsewhere.md", { file: step.file ?? "" }) : "",
  ];
  return {
    instructions: readAsset(`prompts/${input.edits ? "edit-file" : instructionsFor(step)}.md`),
    shared: join(shared),
    own: join(own),
  };
}

function instructionsFor({ type, file }: LinkedStep): string {
  if (file !== undefined) return "write-file";
  return type === "analysis" || type === "decision" ? type : "write-code";
}

function targetSection({ step: { file }, target, loaded, excerpts }: StepInput): string | undefined {
  if (file === undefined) return undefined;
  const title = `The file to write: ${file}`;
  if (target === undefined) return section(title, "It does not exist yet.");
  if (excerpts) return section(title, showExcerpts(excerpts, file));
  const shownAbove = loaded.some((shown) => shown.file === file && shown.text === target);
  return section(title, shownAbove ? "Its present text is shown above." : fenceText(target, file));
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
