export type ReviewVerdict = "approved" | "changes-requested";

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
