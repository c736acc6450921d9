import * as z from "zod/mini";
import { fieldsOf, isRecord, itemsOf } from "../json/is-record.js";
import type { Finding } from "../reading.js";
import { checkDependencies, checkUnique } from "../rules/check-dependencies.js";
import { filledText, ifValid, listOf, notes, orElse, safeId } from "../rules/fields.js";
import type { Criterion } from "../verdict.js";

export const contractStatuses = [
  "proposed",
  "negotiating",
  "agreed",
  "in-progress",
  "evaluating",
  "passed",
  "failed",
  "needs-rework",
  "completed",
] as const;

export const verificationMethods = [
  "manual",
  "typecheck",
  "lint",
  "unit-test",
  "playwright",
  "api-check",
  "build",
  "agent-evaluation",
] as const;

const successCriterion = z.object({
  criterionId: filledText,
  description: filledText,
  required: z._default(z.boolean(), true),
  /** One of verificationMethods or, in older contracts, prose. */
  verificationMethod: orElse(z.string(), "unit-test"),
});

/** A sprint contract as it is run. */
export const sprintContractSchema = z.object({
  contractId: safeId,
  specId: safeId,
  sprintNumber: orElse(z.int(), 1),
  title: orElse(z.string(), ""),
  description: orElse(z.string(), ""),
  status: z._default(z.enum(contractStatuses), "proposed"),
  successCriteria: z.array(successCriterion).check(z.minLength(1, "a list of one or more criteria")),
  nonGoals: notes,
  dependsOn: listOf(z.string()),
  features: listOf(z.string()),
  estimatedFiles: notes,
  generatorNotes: ifValid(z.string()),
  preservesBehaviour: z._default(z.boolean(), false),
});

export type SprintContract = z.output<typeof sprintContractSchema>;

export interface Sprint {
  /** The contract's id, which is also the task's. */
  id: string;
  title: string;
  description: string;
  dependsOn: string[];
  contract: SprintContract;
  /** Absent for a contract that is inline in the spec, or drafted and not written. */
  contractFile?: string;
  criteria: Criterion[];
  /** The recorded answers that bear on this sprint. */
  answers: { question: string; answer: string }[];
  /** What reviewers said of it, oldest first. Absent if they said nothing. */
  feedback?: string[];
  /** Of its features, criteria, answers and feedback. A landed sprint whose hash has changed is open again. */
  inputHash: string;
  /** Only on the sprint that sets an empty project up. `serves` says that the project is a server. */
  setUp?: { serves: boolean };
}

/** Older contracts have `id`, `feature` and `expectedChanges`, no number, and criteria that may be plain text. */
export function moderniseContract(contract: Record<string, unknown>): Record<string, unknown> {
  const contractId = contract.contractId ?? contract.id;
  const numberInId = typeof contractId === "string" ? /-(\d{1,4})$/.exec(contractId)?.[1] : undefined;
  const sprintNumber = Number.isInteger(contract.sprintNumber) ? contract.sprintNumber : Number(numberInId ?? 1);
  const criterion = (given: unknown, index: number): unknown => {
    const fields = typeof given === "string" ? { description: given } : given;
    return isRecord(fields) ? { criterionId: fields.id ?? `sc-${sprintNumber}-${index + 1}`, ...fields } : given;
  };
  const { successCriteria } = contract;
  return {
    title: contract.feature ?? contractId,
    estimatedFiles: itemsOf(contract.expectedChanges).flatMap((change) => fieldsOf(change).path ?? []),
    ...contract,
    contractId,
    sprintNumber,
    successCriteria: Array.isArray(successCriteria) ? successCriteria.map(criterion) : successCriteria,
  };
}

export function contractRelations({ contractId, dependsOn, successCriteria }: SprintContract): Finding[] {
  const criteria = successCriteria.map(({ criterionId }, index) => ({
    id: criterionId,
    idPath: ["successCriteria", index, "criterionId"],
  }));
  const alone = checkDependencies("sprint", [{ id: contractId, dependsOn, idPath: [], listPath: ["dependsOn"] }]);
  // Whether the other sprints exist cannot be told from one file.
  return [...checkUnique("criterion", criteria), ...alone.filter(({ code }) => code === "dependency_cycle")];
}
