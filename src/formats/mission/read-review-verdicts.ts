export type ReviewVerdict = "approved" | "changes-requested";

/** The verdicts that a review gives on lines of their own, through any emphasis. More than one is ambiguous. */
export function readReviewVerdicts(review: string): ReviewVerdict[] {
  const found = review.split(/[\r\n]/).flatMap((line): ReviewVerdict[] => {
    const words = line
      .toLowerCase()
      .match(/[\p{L}\p{N}?]+/gu)
      ?.join(" ");
    if (words === "verdict approved") return ["approved"];
    return words === "verdict changes requested" ? ["changes-requested"] : [];
  });
  return [...new Set(found)];
}
