/** The latest characters that are searched for a period. They must hold it twice. */
const longestTail = 8_192;

/** How many characters of exact repetition make a loop. */
export const loopLimits = { text: 16_384, reasoning: 8_192, schema: 1_024 };

/** A table of equal numbers is far more often meant than a page of equal sentences. */
const tableFactor = 4;

export interface Loop {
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
