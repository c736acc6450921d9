import type { Message, Reply, Stop } from "./model.js";
import { readPrompt } from "./read-prompt.js";

/** What a model said, and why it would not do. */
export interface Rejection {
  text: string;
  problems: string[];
}

/** A result, or what the model must put right. `text` stands in for a reply that it should not be shown again. */
export type Checked<Value> = { value: Value } | { problems: string[]; text?: string };

interface Inquiry<Value> {
  attempts: number;
  /** It records what it sends and gets, so that no request goes unjournalled. */
  ask(attempt: number, last: Rejection | undefined): Promise<Reply | Stop>;
  read(text: string): Checked<Value> | Promise<Checked<Value>>;
  onRejected?(problems: string[]): void;
  /** An earlier answer that is already known not to do. */
  rejected?: Rejection;
}

/** Asks until a reply can be used. The result is its value, the last rejection, or why no answer can be had. */
export async function askUntilValid<Value>(inquiry: Inquiry<Value>): Promise<{ value: Value } | Rejection | Stop> {
  let last = inquiry.rejected;
  for (let attempt = 0; attempt < inquiry.attempts; attempt++) {
    const reply = await inquiry.ask(attempt, last);
    if (reply.kind === "stop") return reply;
    const read = reply.flaw === undefined ? await inquiry.read(reply.text) : { problems: [reply.flaw] };
    if ("value" in read) return read;
    inquiry.onRejected?.(read.problems);
    last = { text: reply.text, ...read };
  }
  return last ?? { text: "", problems: [] };
}

/** The turns that show a model its rejection: at most `length` characters of its reply, then the named `prompt`. */
export function feedBack(last: Rejection | undefined, prompt: string, length: number): Message[] {
  if (last === undefined) return [];
  const problems = last.problems.slice(0, 8).map((problem) => `- ${problem}`);
  return [
    { role: "assistant", content: last.text.slice(0, Math.floor(length)) || "(nothing)" },
    { role: "user", content: readPrompt(prompt, { problems: problems.join("\n") }) },
  ];
}
