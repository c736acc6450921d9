import type { JudgedCriterion } from "./judge-criteria.js";

/** The criteria that fail the change, and those that are only a concern. */
export function weighCriteria(judged: readonly JudgedCriterion[]): Record<"faults" | "concerns", JudgedCriterion[]> {
  const backedFeatures = new Set(
    judged
      .filter(({ result, cannotProve }) => result.state === "proven" || cannotProve)
      .map(({ criterion }) => criterion.feature),
  );
  const open = judged.filter(({ criterion, result: { state } }) => {
    const holdingIsEnough = criterion.method !== "test" || criterion.preservesBehaviour;
    return state !== "proven" && !(state === "held" && holdingIsEnough);
  });
  const isFault = ({ criterion, result: { state } }: JudgedCriterion): boolean => {
    if (!criterion.mustHave) return false;
    if (state === "held") return !backedFeatures.has(criterion.feature);
    return state === "failed" || criterion.method === "test";
  };
  return { faults: open.filter(isFault), concerns: open.filter((one) => !isFault(one)) };
}
