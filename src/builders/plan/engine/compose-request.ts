import { fenceText } from "../../../formats/plain-text.js";
import { type Focus, focusDefinitions } from "../../../languages/focus-definitions.js";
import { isTestFile } from "../../../languages/index.js";
import { takesDefinitions } from "../../../languages/merge-definitions.js";
import { estimateTokens } from "../../../models/model.js";
import { asksToRemove } from "../../../models/replies/find-fragment.js";
import { withLineFeeds } from "../../../models/replies/vet-content.js";
import { readAsset } from "../../../workspace/package-file.js";
import { chooseExcerpts, declares, type Excerpt, functionsNamedIn } from "./choose-excerpts.js";
import type { Material } from "./gather-material.js";
import { filesMarked, type LinkedStep } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";

interface StepInput extends Material {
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
interface Request {
  instructions: string;
  shared: string;
  own: string;
}

function composeRequest({ plan, sprint, hint }: Pick<PlanRun, "plan" | "sprint" | "hint">, input: StepInput): Request {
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
    // Working code that comes after the task is copied as it is. A short file reads best as a bare request has it.
    ...(input.definitions && !input.focus
      ? [step.prompt, targetSection(input)]
      : [targetSection(input), section("Task", step.prompt)]),
    formatDemand(step),
    section("Advice from the user", hint),
    repair && readAsset(`prompts/${repairWording(input)}.md`, { failures: repair, file: step.file ?? "" }),
    refusal && readAsset("prompts/refused.md", { reply: fenceText(refusal.reply), problem: refusal.problem }),
    closingDemand(input),
    input.mayRefer ? readAsset("prompts/fault-elsewhere.md", { file: step.file ?? "" }) : "",
  ];
  const instructions = instructionsFor(input);
  return {
    instructions: instructions ? readAsset(`prompts/${instructions}.md`) : "",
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
    return demands.flatMap((name) => (name ? readAsset(`prompts/${name}.md`) : [])).join(" ");
  }
  return (repair || refusal || tiny) && !edits ? file && readAsset("prompts/only-the-file.md", { file }) : undefined;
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

/** The least room that any reply is given, and the share of the window that a reply of edits is given. */
const replyTokens = 256;
const editShare = 0.2;
/** The longest file that is asked for whole, in tokens: of any model, and of one that cannot write edits. */
const [shortFile, longestRewrite] = [800, 4000];
/** How much of a refused reply is shown again, in characters: all of a usual one, or a glimpse when room is short or the model would copy it. */
const [fullRefusal, shortRefusal] = [12_000, 400];

type Composing = Pick<PlanRun, "plan" | "sprint" | "hint">;

interface Sized {
  request: Request;
  expectedTokens: number;
  /** The model sees only part of its file, so a whole file from it would lose the rest. */
  editsOnly: boolean;
  definitionsOnly?: boolean;
  seen?: string;
  needed: number;
}

/** The fullest request that leaves room for its reply in the window. Nothing is ever cut silently. */
export function fitRequest(
  run: Composing,
  input: StepInput,
  window = Number.POSITIVE_INFINITY,
): Sized | { problem: string } {
  let needed = 0;
  for (const sized of requestsFor(run, input, window)) {
    if (sized.needed <= window) return sized;
    needed = sized.needed;
  }
  return {
    problem: `the request needs about ${needed} tokens and the window holds ${window}; its largest part is ${largestPart(input)}`,
  };
}

/** From the fullest to the leanest: definitions or a rewrite where that suits, edits to the whole file, and edits to excerpts. */
function* requestsFor(run: Composing, input: StepInput, window: number): Generator<Sized> {
  const { step, target, repair } = input;
  const size = (shown: StepInput, expectedTokens: number): Sized => {
    const request = composeRequest(run, shown);
    const needed = estimateTokens(request.instructions + request.shared + request.own) + expectedTokens;
    return {
      request,
      expectedTokens,
      editsOnly: shown.excerpts !== undefined,
      definitionsOnly: shown.definitions,
      seen: shown.definitions && shown.focus ? `${shown.focus.used}\n${shown.focus.named}` : undefined,
      needed,
    };
  };
  const rewrite = Math.max(replyTokens, estimateTokens(target ?? ""));
  const brief = withRefusalCut(input, shortRefusal);
  const others = input.loaded.filter(({ file }) => file !== step.file);
  if (suitsDefinitions(input))
    yield size(
      { ...brief, definitions: true, loaded: input.focus ? others : input.loaded },
      Math.min(rewrite, shortFile),
    );
  const asksWhole = input.tiny || rewrite <= (input.oftenRefused ? longestRewrite : shortFile);
  if (asksWhole && !input.small) yield size(withRefusalCut(input, fullRefusal), rewrite);
  if (asksWhole) yield size(brief, rewrite);
  if (!target) return;

  const edits = Math.max(replyTokens, Math.min(rewrite, longestRewrite, Math.floor(window * editShare)));
  if (!asksWhole) yield size({ ...withRefusalCut(input, fullRefusal), edits: true }, edits);
  yield size({ ...brief, edits: true }, edits);
  const rest = { ...brief, edits: true, loaded: others };
  const room = window - size({ ...rest, excerpts: [] }, edits).needed;
  const excerpts = chooseExcerpts(target, [step.prompt, step.description, repair].join("\n"), room * 0.9);
  if (excerpts.length > 0) yield size({ ...rest, excerpts }, edits);
}

/** A small model that copies a file spends most of its reply on that, and makes mistakes in it. */
function suitsDefinitions({ small, step: { file, prompt }, target = "", focus, refusal }: StepInput): boolean {
  // After a refusal it is asked for the whole file, unless that is too long for it.
  if (!small || (refusal && !focus) || file === undefined || target.trim() === "") return false;
  return takesDefinitions(file) && !isTestFile(file) && !asksToRemove(prompt.replace(/`[^`]*`/g, "`code`"));
}

/** The part of a long file that a small model is shown, if its task names a function that is there or to be added. */
export async function focusFor(
  { file, prompt }: LinkedStep,
  text: string,
  aboutDocs: boolean,
): Promise<Focus | undefined> {
  if (file === undefined || !takesDefinitions(file) || estimateTokens(text) <= shortFile) return undefined;
  const names = functionsNamedIn(prompt);
  const focus = await focusDefinitions(file, withLineFeeds(text), names, aboutDocs);
  const isNew = (name: string): boolean => /^[a-z_]/.test(name) && prompt.includes(`${name}(`) && !text.includes(name);
  return focus?.named || (names.some(isNew) && !names.some((name) => declares(text, name))) ? focus : undefined;
}

/** Whether the task or a failure calls for a change to a docstring. */
export function isAboutDocs(texts: string[]): boolean {
  return texts.some((text) => /doctest|\b(?:add|change|correct|fix|update|write)\b[^.\n]{0,60}docstring/i.test(text));
}

function withRefusalCut(input: StepInput, length: number): StepInput {
  const { refusal } = input;
  if (!refusal || refusal.reply.length <= length) return input;
  return { ...input, refusal: { ...refusal, reply: `${refusal.reply.slice(0, length)}\n(the reply went on)` } };
}

function largestPart({ step, target = "", loaded, outputs }: StepInput): string {
  const parts = [
    { name: step.file, text: target },
    { name: "the step's prompt", text: step.prompt },
    ...loaded.map(({ file, text }) => ({ name: file, text })),
    ...outputs.map(({ id, file, text }) => ({ name: file ?? `the result of step ${id}`, text })),
  ];
  const { name, text } = parts.reduce((largest, part) => (part.text.length > largest.text.length ? part : largest));
  return `${name} (about ${estimateTokens(text)} tokens)`;
}
