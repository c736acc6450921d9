import type { Budget } from "../config/settings.js";
import { dollars } from "../formats/figures.js";
import type { AskedRole, EventOf } from "../journal/events.js";
import type { Journal } from "../journal/journal.js";
import type { Attempt, ModelUsage, RunState } from "../journal/run-state.js";
import {
  type Model,
  type ModelRequest,
  type OriginalReply,
  type Reply,
  type ReplyPart,
  type Stop,
  textOf,
} from "./model.js";
import { parseOriginal } from "./original-reply.js";

interface Asking {
  journal: Journal;
  task: string;
  step: number;
  model: Model;
  role: AskedRole;
  budget: Budget | undefined;
  /** The request's text in pieces, so that a piece which many requests share is stored once. */
  parts?: string[];
  /** For one of several candidates: how many more its attempt may draw. */
  spare?: number;
}

export type Assessment = Pick<EventOf<"attempt_ended">, "problem" | "accepted" | "elsewhere">;

export const interrupted: Stop = { kind: "stop", code: "interrupted", reason: "the run was interrupted" };

/** The one way to a model within a run. The journal gets the request, and the reply with what `assess` made of it. */
export async function askModel(
  { journal, task, step, model, role, budget, parts, spare }: Asking,
  request: ModelRequest,
  assess: (text: string) => Promise<Assessment> = async () => ({}),
): Promise<Reply | Stop> {
  if (request.signal?.aborted) return interrupted;
  const spent = checkBudget(journal.run, budget);
  if (spent) return spent;
  const prompt = (parts ?? request.messages.map(textOf)).map((part) => journal.blobs.note(part));
  journal.append({ type: "attempt_started", task, step, model: model.name, prompt });
  const onText = (text: string): void => {
    request.onText?.(text);
    journal.onActivity?.({ kind: "text", task, step, text });
  };
  const reply = await model.ask({ ...request, onText });
  if (reply.kind === "stop") return request.signal?.aborted ? interrupted : reply;

  const { text, flaw, usage, milliseconds, usd, server } = reply;
  const assessment = flaw === undefined ? await assess(text) : { problem: flaw };
  const answered = { model: reply.model, role, server, reply: journal.blobs.note(text), usage, milliseconds, usd };
  const calls = reply.calls?.map((call) => ({ ...call, input: journal.blobs.note(call.input) }));
  const original = reply.original && journal.blobs.note(JSON.stringify(reply.original));
  journal.append({ type: "attempt_ended", task, step, ...answered, calls, original, spare, ...assessment });
  return reply;
}

/** The reply of an attempt in the journal, as it came. */
export function replyOf({ blobs }: Journal, attempt: Attempt): Reply {
  const text = blobs.text(attempt.reply);
  const calls = attempt.calls?.map(({ id, name, input }) => ({ id, name, input: blobs.text(input) }));
  const original = attempt.original ? parseOriginal(blobs.text(attempt.original)) : keptOnCalls(blobs, attempt, text);
  return { ...attempt, kind: "reply", text, reasoning: "", calls, original, flaw: attempt.problem };
}

/** Older journals hold a reply's reasoning on its first call, and a signature that is Anthropic's or Google's. */
function keptOnCalls(blobs: Journal["blobs"], { calls = [] }: Attempt, text: string): OriginalReply | undefined {
  const [first] = calls;
  if (!first) return undefined;
  const parts: ReplyPart[] = [{ type: "text", text }];
  if (first.reasoning !== undefined) {
    const metadata = first.signature ? { anthropic: { signature: first.signature } } : undefined;
    parts.unshift({ type: "reasoning", text: blobs.text(first.reasoning), metadata });
  }
  for (const { signature } of calls)
    parts.push({
      type: "call",
      text: "",
      metadata: signature ? { google: { thoughtSignature: signature } } : undefined,
    });
  return { parts };
}

type Account = Pick<RunState, "spent">;

/** What a run has spent is in its journal, so neither a crash nor resuming gives any back. */
export function checkBudget({ spent }: Account, budget: Budget = {}): Stop | undefined {
  const minutes = spent.milliseconds / 60_000;
  const limits = [
    { limit: budget.tokens, used: spent.tokens, shown: `${spent.tokens} tokens`, flag: "--max-tokens" },
    { limit: budget.usd, used: spent.usd, shown: dollars(spent.usd), flag: "--max-usd" },
    { limit: budget.minutes, used: minutes, shown: `${minutes.toFixed(1)} minutes`, flag: "--max-minutes" },
  ];
  const spentUp = limits.find(({ limit, used }) => limit !== undefined && used >= limit);
  if (!spentUp) return undefined;
  const reason = `the run has used ${spentUp.shown}, and its budget is ${spentUp.limit}`;
  return { kind: "stop", code: "budget_spent", reason, fix: `raise ${spentUp.flag}` };
}

/** The account of requests that come before any run. */
export function accountOf(usage: readonly ModelUsage[]): Account {
  const spent = { tokens: 0, usd: 0, milliseconds: 0 };
  for (const { promptTokens, completionTokens, usd = 0, milliseconds } of usage) {
    spent.tokens += promptTokens + completionTokens;
    spent.usd += usd;
    spent.milliseconds += milliseconds;
  }
  return { spent };
}
