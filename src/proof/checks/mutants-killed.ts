import { count } from "../../formats/figures.js";
import type { Check, CheckFinding } from "../../formats/verdict.js";
import type { Experiment } from "../deep/experiment.js";
import type { Survivor } from "../deep/mutants.js";
import { conclude, type ProofCheck } from "./check.js";

export const mutantsKilled: ProofCheck = {
  judge: ({ deepEvidence }) => deepEvidence && judgeMutants(deepEvidence),
};

const fewestToCount = 4;
const mostOthersListed = 3;

export function judgeMutants({ killed, survivors, leftOut }: Experiment): Check | undefined {
  const tried = killed + survivors.length;
  if (tried === 0) return undefined;
  const tooFew = tried >= fewestToCount && killed * 2 < tried;
  const score = `the tests notice ${killed} of ${count(tried, "mutant")}`;
  const concerns = survivors.filter(({ isHollow }) => isHollow || tooFew);
  const check = conclude("mutants_killed", { concerns: concerns.map(tell), otherwise: score });
  const others = survivors.filter((one) => !concerns.includes(one)).slice(0, mostOthersListed);
  const notes = [
    ...(concerns.length > 0 ? [score] : []),
    ...others.map((one) => tell(one).message),
    ...(leftOut ? [`left out: ${leftOut}`] : []),
  ];
  return { ...check, evidence: [check.evidence, ...notes].join("\n") };
}

function tell({ file, line, says, metEveryTest }: Survivor): Omit<CheckFinding, "status"> {
  const tests = metEveryTest ? "every test" : "every test that was seen to reach it";
  return { file, line, message: `${file}: with ${says}, ${tests} still passes` };
}
