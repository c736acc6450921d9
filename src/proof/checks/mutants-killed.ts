import { count } from "../../formats/figures.js";
import type { Check } from "../../formats/verdict.js";
import type { DeepEvidence } from "../deep/test-the-tests.js";
import { conclude, type ProofCheck } from "./check.js";

export const mutantsKilled: ProofCheck = {
  judge: ({ deepEvidence }) => deepEvidence && judge(deepEvidence),
};

const fewestToCount = 4;

function judge({ killed, survivors, hollow, leftOut }: DeepEvidence): Check {
  const tried = killed + survivors.length;
  const tell = ({ file, line, says }: DeepEvidence["hollow"][number]) => ({
    file,
    line,
    message: `${file}: with ${says}, every test still passes`,
  });
  const tooFew = tried >= fewestToCount && killed * 2 < tried;
  const check = conclude("mutants_killed", {
    concerns: (tooFew ? survivors : hollow).map(tell),
    otherwise: tried === 0 ? "no mutant was run" : `the tests notice ${killed} of ${count(tried, "mutant")}`,
  });
  const others = tooFew ? [] : survivors.filter(({ says }) => !hollow.some((one) => one.says === says)).slice(0, 3);
  const notes = [...others.map((one) => tell(one).message), ...(leftOut ? [`left out: ${leftOut}`] : [])];
  return { ...check, evidence: [check.evidence, ...notes].join("\n") };
}
