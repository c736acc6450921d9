/**
 * A line of the prompt's fenced example that a document repeats, though its code is nowhere in `known`: the request and
 * the earlier documents. Such a document has the right shape, so no guard would see that it is about something else.
 */
export function findCopiedExample(prompt: string, document: string, known: string): string | undefined {
  const written = new Set(document.split("\n").map((line) => line.trim()));
  let inExample = false;
  for (const line of prompt.split("\n").map((each) => each.trim())) {
    if (line.startsWith("```")) inExample = !inExample;
    else if (inExample && written.has(line)) {
      const names = [...line.matchAll(/`([\w./-]+)[^`]*`/g)].map(([, name = ""]) => name);
      if (names.length > 0 && !names.some((name) => known.includes(name))) return line;
    }
  }
  return undefined;
}
