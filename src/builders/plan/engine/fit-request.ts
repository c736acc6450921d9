// What form of reply a step is asked for, and how much of its file it is shown, for the model and its window.
import { type Focus, focusDefinitions } from "../../../languages/focus-definitions.js";
import { isTestFile } from "../../../languages/index.js";
import { takesDefinitions } from "../../../languages/merge-definitions.js";
import { estimateTokens } from "../../../models/model.js";
import { asksToRemove } from "../../../models/replies/find-fragment.js";
import { withLineFeeds } from "../../../models/replies/vet-content.js";
import { chooseExcerpts, declares, functionsNamedIn } from "./choose-excerpts.js";
import { type Composing, composeRequest, type Request, type StepInput } from "./compose-request.js";
import type { LinkedStep } from "./link-steps.js";

/** The least room that any reply is given, and the share of the window that a reply of edits is given. */
const replyTokens = 256;
const editShare = 0.2;
/** The longest file that is asked for whole, in tokens: of any model, and of one that cannot write edits. */
const [shortFile, longestRewrite] = [800, 4000];
/** How much of a refused reply is shown again, in characters: all of a usual one, or a glimpse when room is short or the model would copy it. */
const [fullRefusal, shortRefusal] = [12_000, 400];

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
