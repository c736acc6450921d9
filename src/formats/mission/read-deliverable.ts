/** Whether Markdown says anything beyond headings, comments, [placeholders] and the lines of its scaffolds. */
export function hasSubstance(text: string, scaffolds: string[]): boolean {
  const given = new Set(scaffolds.flatMap(proseOf));
  return proseOf(text).some((line) => !given.has(line));
}

export function withoutComments(text: string): string {
  const [first = "", ...rest] = text.split("<!--");
  return first + rest.map((part) => (part.includes("-->") ? part.slice(part.indexOf("-->") + 3) : part)).join("");
}

function proseOf(text: string): string[] {
  const lines = withoutComments(text)
    .split(/\r\n|\r|\n/)
    .map((line) => line.trim());
  const isHeading = (line: string, index: number): boolean =>
    /^#{1,6}(\s|$)/.test(line) || /^={2,}$|^-{2,}$/.test(lines[index + 1] ?? "");
  return lines.filter((line, index) => {
    const words = line.replace(/\[[^[\]]*\](?!\()|\b(?:TODO|TBD)\b/g, "");
    return !isHeading(line, index) && /[\p{L}\p{N}]/u.test(words);
  });
}

type ReviewVerdict = "approved" | "changes-requested";

const verdicts = new Map<string, ReviewVerdict>([
  ["verdict approved", "approved"],
  ["verdict changes requested", "changes-requested"],
]);

/**
 * The verdicts that a review gives on lines of their own, or under a Verdict heading, through any emphasis.
 * What is struck out or left unticked is not said. More than one is ambiguous.
 */
export function readReviewVerdicts(review: string): ReviewVerdict[] {
  const lines = review
    .split(/[\r\n]/)
    .filter((line) => !line.includes("[ ]"))
    .map((line) => line.toLowerCase().replace(/~~[^~]*~~|\[x\]/g, " "))
    .flatMap((line) => line.match(/[\p{L}\p{N}?]+/gu)?.join(" ") ?? []);
  const found = lines.flatMap(
    (words, index) =>
      verdicts.get(lines[index - 1] === "verdict" ? words.replace(/^(?:verdict )?/, "verdict ") : words) ?? [],
  );
  return [...new Set(found)];
}
