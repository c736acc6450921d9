import { estimateTokens } from "../models/model.js";
import { composeRequest, type Request, type StepInput } from "./compose-request.js";
import type { PlanRun } from "./plan-run.js";

/** The least room that any reply is given. */
const replyTokens = 256;
/** How much of a refused reply is shown again, in characters: all of a usual one, or a glimpse when room is short. */
const refusedLengths = [12_000, 400];

export type Fit = { request: Request; expectedTokens: number } | { problem: string };

/** The fullest request that leaves room for its reply in the window. Nothing is ever cut silently. */
export function fitRequest(
  run: Pick<PlanRun, "plan" | "sprint" | "hint">,
  input: StepInput,
  window = Number.POSITIVE_INFINITY,
): Fit {
  const expectedTokens = Math.max(replyTokens, estimateTokens(input.target ?? ""));
  let needed = 0;
  for (const length of refusedLengths) {
    const refusal = input.refusal && { ...input.refusal, reply: shorten(input.refusal.reply, length) };
    const request = composeRequest(run, { ...input, refusal });
    needed = estimateTokens(request.instructions + request.shared + request.own) + expectedTokens;
    if (needed <= window) return { request, expectedTokens };
  }
  const problem = `the request needs about ${needed} tokens and the window holds ${window}; its largest part is ${largestPart(input)}`;
  return { problem };
}

function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}\n(the reply went on)` : text;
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
