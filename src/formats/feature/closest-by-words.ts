const filler = new Set(
  "the and for that this with must should shall when then given from are not can all any each has have its into system user users".split(
    " ",
  ),
);

/** Finds which of `texts` shares the most telling words with another text. Undefined when none shares a word. */
export function closestByWords(texts: string[]): (text: string) => number | undefined {
  const holders = new Map<string, number[]>();
  const sizes = texts.map((text, index) => {
    const words = wordsOf(text);
    for (const word of words) holders.get(word)?.push(index) ?? holders.set(word, [index]);
    return words.size;
  });
  return (text) => {
    const scores = new Map<number, number>();
    for (const word of wordsOf(text)) {
      const found = holders.get(word) ?? [];
      // A word that so many texts hold tells none apart.
      if (found.length > 50) continue;
      for (const index of found) {
        scores.set(index, (scores.get(index) ?? 0) + 1 / found.length / Math.log(2 + (sizes[index] ?? 0)));
      }
    }
    return [...scores].sort(([a, first], [b, second]) => second - first || a - b)[0]?.[0];
  };
}

function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return new Set(words.filter((word) => !filler.has(word)).map((word) => word.replace(/s$/, "").slice(0, 6)));
}
