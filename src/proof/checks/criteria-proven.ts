import type { Check } from "../../formats/verdict.js";
import { isTestFile } from "../../languages/index.js";
import { type JudgedCriterion, judgeCriteria, weighCriteria } from "../criteria/judge-criteria.js";
import type { Evidence } from "../evidence.js";
import type { Failure } from "../judgement.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";
import { gateFailures } from "./gates-pass.js";

export const criteriaProven: ProofCheck = { judge: judgeCriteriaProven, blame: blameUnproven };

function judgeCriteriaProven(evidence: Evidence): Check | undefined {
  if (!evidence.criteria || evidence.setUp) return undefined;
  const judged = judgeCriteria(evidence);
  const { faults, concerns, finished } = weighCriteria(judged);
  const describe = ({ result }: JudgedCriterion) => `${result.id} is ${result.state}: ${result.evidence}`;
  const proven = judged.filter(({ result }) => result.state === "proven").length;
  const check = conclude("criteria_proven", {
    faults: faults.map(describe),
    concerns: [
      ...(evidence.weakened ?? []),
      ...(judged.length === 0 ? ["there is no criterion to prove"] : concerns.map(describe)),
      ...(finished.length > 0 ? [describeFinished(finished)] : []),
    ],
    otherwise: `${proven} of ${judged.length} proven${proven < judged.length ? "; the others only had to hold" : ""}`,
  });
  // A link that leads nowhere is no objection in itself, and is told once.
  const untold = evidence.links.dangling.map(({ message }) => message).filter((one) => !check.evidence.includes(one));
  return { ...check, evidence: [check.evidence, ...new Set(untold.slice(0, 5))].join("\n") };
}

function describeFinished(finished: readonly JudgedCriterion[]): string {
  const ids = finished.map(({ result }) => result.id);
  const named = ids.slice(0, 5).join(", ") + (ids.length > 5 ? ` and ${ids.length - 5} more` : "");
  return `${named} ${ids.length === 1 ? "is" : "are"} held by tests that passed before the change too; for proof, give --base a commit from before the work`;
}

/** Tests are blamed for proving nothing only once all of them load and pass. */
function blameUnproven(evidence: Evidence): Failure[] {
  if (gateFailures(evidence).length > 0) return [];
  const files = evidence.criteriaChanges
    .filter(({ file, status }) => status !== "deleted" && isTestFile(file))
    .map(({ file }) => file);
  return weighCriteria(judgeCriteria(evidence)).faults.map(({ result }) => ({
    kind: result.state === "failed" ? "code" : "test_proves_nothing",
    test: result.tests[0],
    files,
    output: `${result.id} (${result.text}) is not proven: ${result.evidence}`,
  }));
}
