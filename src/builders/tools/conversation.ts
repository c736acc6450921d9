import { pictureOf } from "../../formats/picture.js";
import type { EventOf } from "../../journal/events.js";
import type { Journal } from "../../journal/journal.js";
import { type Said, type StepState, stepOf, taskOf } from "../../journal/run-state.js";
import { replyOf } from "../../models/ask-model.js";
import {
  asMessage,
  callsOf,
  estimatePrompt,
  type Message,
  picturesOf,
  type ToolCall,
  textOf,
} from "../../models/model.js";
import { withoutPictures } from "../../models/pictures.js";
import { readPrompt } from "../../models/read-prompt.js";

export type ToolResult = Pick<EventOf<"tool_answered">, "outcome" | "headline" | "exitCode"> & {
  text: string;
  picture?: Uint8Array;
};

const turnsBeforeWarning = 3;

/** A builder's conversation. All that is said goes through the journal, so it is the same after a kill. */
export class Conversation {
  /** What a server has shown that it takes, in tokens. After a kill it shows that again, at no cost. */
  window = Infinity;
  private readonly state: StepState;
  private readonly heard: Message[] = [];
  private folded = 0;
  private readonly seen = new Set<string>();
  private fruitless = 0;

  constructor(
    private readonly journal: Journal,
    private readonly place: { task: string; step: number },
  ) {
    this.state = stepOf(taskOf(journal.run, place.task), place.step);
  }

  get messages(): readonly Message[] {
    this.catchUp();
    return this.heard;
  }

  get turns(): number {
    return this.state.attempts;
  }

  /** How many of the last turns in a row brought nothing but errors, or calls and results that there had been before. */
  get fruitlessTurns(): number {
    this.catchUp();
    return this.fruitless;
  }

  /** The first call of the last reply that has no result. */
  get openCall(): ToolCall | undefined {
    const at = this.messages.findLastIndex(({ role }) => role === "assistant");
    const reply = this.heard[at];
    return reply && callsOf(reply)[this.heard.length - 1 - at];
  }

  /** What the next request adds to the one before. */
  get news(): string[] {
    return this.messages.slice(this.heard.findLastIndex(({ role }) => role === "assistant") + 1).map(textOf);
  }

  /** Like its turns, since its attempts were last renewed. */
  get refusals(): number {
    return this.count("refused", this.state.renewedAt);
  }

  count(outcome: ToolResult["outcome"], from = 0): number {
    return this.state.said.slice(from).filter((said) => said.role === "tool" && said.outcome === outcome).length;
  }

  tell(role: "system" | "user", text: string): void {
    this.journal.append({ type: "builder_told", ...this.place, role, text: this.journal.blobs.note(text) });
  }

  answer({ id, name }: ToolCall, { text, picture: bytes, ...answer }: ToolResult): void {
    const result = this.journal.blobs.note(text);
    const picture = bytes && this.journal.blobs.keep(bytes);
    this.journal.append({ type: "tool_answered", ...this.place, call: { id, name }, result, picture, ...answer });
  }

  private catchUp(): void {
    const unfolded = this.state.said.slice(this.folded);
    this.folded += unfolded.length;
    for (const said of unfolded) this.fold(said);
  }

  private fold(said: Said): void {
    if (said.role === "assistant") {
      this.fruitless++;
      const reply = replyOf(this.journal, said.attempt);
      if (reply.flaw === undefined) this.heard.push(asMessage(reply));
    } else if (said.role === "tool") {
      const content = this.journal.blobs.text(said.result);
      const asked = this.heard.findLast(({ role }) => role === "assistant");
      const input = asked && callsOf(asked).find(({ id }) => id === said.call.id)?.input;
      // The same run differs in its timings.
      const exchange = JSON.stringify([said.call.name, input, content.replace(/\d+/g, ""), said.picture]);
      if (said.outcome !== "error" && !this.seen.has(exchange)) this.fruitless = 0;
      this.seen.add(exchange);
      const remark = this.fruitless === turnsBeforeWarning ? `\n\n${readPrompt("tools/circling")}` : "";
      const picture = said.picture && pictureOf(this.journal.blobs.bytes(said.picture));
      this.heard.push({
        role: "tool",
        content: content + remark,
        call: said.call,
        ...(picture && { pictures: [picture] }),
      });
    } else this.heard.push({ role: said.role, content: this.journal.blobs.text(said.text) });
  }
}

const leftOut = "(Left out to make room. Ask again if you need it.)";
/** Making room costs the server its cache, so a good deal is made at once. */
const shareAfterTrim = 0.6;
/** Each request sends them all again, and APIs limit its bytes whatever the window. */
const mostPictures = 6;

/**
 * The messages within `tokens`, or undefined if the opening and the last turn alone are too long. Old pictures give way
 * first, then old results, then old turns.
 * It replays the whole conversation, so each request extends the one before until the next trim.
 */
export function fitWindow(messages: readonly Message[], tokens: number): Message[] | undefined {
  const turns: Message[][] = [[]];
  for (const message of messages) {
    if (message.role === "assistant") turns.push([]);
    turns.at(-1)?.push(message);
  }
  const [opening = [], ...later] = turns;
  const room = tokens - estimatePrompt(opening);
  let kept: Message[][] = [];
  let [size, trimmed] = [0, 0];
  for (const said of later) {
    const turn = withinMeans(said, room);
    const pictures = kept.flat().flatMap(picturesOf).length;
    const isFull = size + estimatePrompt(turn) > room || pictures + turn.flatMap(picturesOf).length > mostPictures;
    if (pictures > 0 && isFull) {
      kept = kept.map((old) => old.map((message) => withoutPictures(message, leftOut)));
      size = estimatePrompt(kept.flat());
    }
    kept.push(turn);
    size += estimatePrompt(turn);
    if (size <= room) continue;
    for (; size > room * shareAfterTrim && trimmed < kept.length - 1; trimmed++) {
      const whole = kept[trimmed] ?? [];
      const short = whole.map(withoutResult);
      size += estimatePrompt(short) - estimatePrompt(whole);
      kept[trimmed] = short;
    }
    const goal = size > room ? room * shareAfterTrim : room;
    for (; size > goal && kept.length > 1; trimmed--) size -= estimatePrompt(kept.shift() ?? []);
  }
  return size <= room ? [...opening, ...kept.flat()] : undefined;
}

/** A turn that read more pictures than there is room for keeps its first ones. */
function withinMeans(turn: Message[], room: number): Message[] {
  const fitted = [...turn];
  for (const [at, message] of [...turn.entries()].reverse()) {
    if (fitted.flatMap(picturesOf).length <= mostPictures && estimatePrompt(fitted) <= room) break;
    fitted[at] = withoutPictures(message, "(There is no room to show it. Read fewer or smaller pictures at a time.)");
  }
  return fitted;
}

function withoutResult(message: Message): Message {
  return message.role === "tool" && message.content.length > leftOut.length
    ? { ...message, content: leftOut }
    : message;
}
