import { estimateTokens, type ModelRequest, textOf } from "./model.js";

const maxReplyCharacters = 4_000_000;

/** More than prose or code averages, so a reply with this many for each token of the window has overrun it. */
const generousTokenLength = 6;

/** `calls` is the names and arguments of a reply's tool calls, as one text. */
type Channel = "text" | "reasoning" | "calls";

interface Recording {
  /** Returns a flaw once the reply is not worth waiting for. */
  add(channel: Channel, piece: string): string | undefined;
  readonly said: Record<Channel, string>;
  /** An estimate of all that arrived, repetition included. */
  tokens(): number;
}

/** Gathers a reply as it streams, and watches for one that would never end. */
export function recordReply({ messages, schema, tools, onText }: ModelRequest, contextTokens = Infinity): Recording {
  const prompt = messages.map(textOf).join("\n");
  // What a schema asks for is short and is no file, so it has no honest reason to repeat itself.
  const textLimit = schema ? loopLimits.schema : loopLimits.text;
  const loops = {
    text: detectLoop(prompt, textLimit),
    reasoning: detectLoop(prompt, loopLimits.reasoning),
    // What arguments copy from the prompt is escaped as JSON, which changes the period of its repetition.
    calls: detectLoop(tools ? JSON.stringify(prompt) : "", loopLimits.text),
  };
  const said = { text: "", reasoning: "", calls: "" };
  let repeatedTokens = 0;
  return {
    said,
    tokens: () => estimateTokens(said.reasoning + said.text + said.calls) + repeatedTokens,
    add(channel, piece) {
      said[channel] += piece;
      onText?.(piece);
      const loop = loops[channel](piece);
      if (loop) {
        // The next attempt is shown this reply, and a page of repetition would start the loop again.
        const end = loop.start + loop.period;
        repeatedTokens += estimateTokens(said[channel].slice(end));
        said[channel] = said[channel].slice(0, end);
        return `the ${channel === "reasoning" ? "reasoning" : "reply"} was stopped because it kept repeating itself`;
      }
      const length = said.text.length + said.reasoning.length + said.calls.length;
      if (length > maxReplyCharacters)
        return `the reply was cut off at the limit of ${maxReplyCharacters.toLocaleString("en")} characters`;
      return length > contextTokens * generousTokenLength
        ? `the reply was stopped because it ran past the model's window of ${contextTokens} tokens`
        : undefined;
    },
  };
}

/** The latest characters that are searched for a period. They must hold it twice. */
const longestTail = 8_192;

/** How many characters of exact repetition make a loop. */
export const loopLimits = { text: 16_384, reasoning: 8_192, schema: 1_024 };

/** A table of equal numbers is far more often meant than a page of equal sentences. */
const tableFactor = 4;

interface Loop {
  period: number;
  /** Where the repetition starts, at the latest. */
  start: number;
}

/**
 * Takes a text piece by piece, and says when its end has repeated one passage, exactly, for `limit` characters.
 * Rows that differ never count, and repetition that the prompt holds may be copied twice over.
 * The time is linear, and the answer does not depend on how the text is cut into pieces.
 */
export function detectLoop(prompt: string, limit: number): (piece: string) => Loop | undefined {
  const tailLength = Math.min(longestTail, limit);
  const searchEvery = tailLength / 8;
  const ring = new Uint16Array(tailLength);
  let length = 0;
  let run: (Loop & { allowed: number }) | undefined;
  const inPrompt = new Map<number, number>();

  const findRun = (): typeof run => {
    const tail = ring.map((_, at) => ring[(length + at) % tailLength] ?? 0);
    const period = shortestPeriod(tail);
    if (period * 2 > tailLength) return undefined;
    const unit = String.fromCharCode(...tail.subarray(0, period + 2));
    const isTable = /\d/.test(unit) && !/\p{L}{3}/u.test(unit);
    const copied = inPrompt.get(period) ?? longestRun(prompt, period);
    inPrompt.set(period, copied);
    return { period, start: length - tailLength, allowed: limit * (isTable ? tableFactor : 1) + 2 * copied };
  };

  return (piece) => {
    for (let at = 0; at < piece.length; at += 1) {
      const code = piece.charCodeAt(at);
      if (run && code !== ring[(length - run.period) % tailLength]) run = undefined;
      ring[length % tailLength] = code;
      length += 1;
      if (length >= tailLength && length % searchEvery === 0) run ??= findRun();
      if (run && length - run.start >= run.allowed) return { period: run.period, start: run.start };
    }
    return undefined;
  };
}

/** By Knuth, Morris and Pratt's table of borders. */
function shortestPeriod(text: Uint16Array): number {
  const borders = new Uint16Array(text.length);
  let border = 0;
  for (let at = 1; at < text.length; at += 1) {
    while (border > 0 && text[at] !== text[border]) border = borders[border - 1] ?? 0;
    if (text[at] === text[border]) border += 1;
    borders[at] = border;
  }
  return text.length - border;
}

function longestRun(text: string, period: number): number {
  let longest = 0;
  for (let at = period, run = 0; at < text.length; at += 1) {
    run = text[at] === text[at - period] ? run + 1 : 0;
    longest = Math.max(longest, run);
  }
  return longest;
}
