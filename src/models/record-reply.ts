import { detectLoop, loopLimits } from "./detect-loop.js";
import { estimateTokens, type ModelRequest, textOf } from "./model.js";

const maxReplyCharacters = 4_000_000;

/** More than prose or code averages, so a reply with this many for each token of the window has overrun it. */
const generousTokenLength = 6;

/** `calls` is the names and arguments of a reply's tool calls, as one text. */
type Channel = "text" | "reasoning" | "calls";

export interface Recording {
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
