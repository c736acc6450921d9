import { fieldsOf, isRecord, itemsOf } from "../json/is-record.js";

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
