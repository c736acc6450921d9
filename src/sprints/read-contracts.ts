import { posix } from "node:path";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { accept } from "../formats/reading.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import { readSprintContract } from "../formats/sprint/read-sprint-contract.js";
import type { SprintContract } from "../formats/sprint/sprint-contract-schema.js";
import { readText } from "../workspace/read-text.js";
import { listJsonFiles } from "./find-spec.js";

export const contractsFolder = ".bober/contracts";

export interface StoredContract {
  contract: SprintContract;
  /** Absent for a contract that is inline in the spec. */
  source?: { file: string; text: string };
}

interface Contracts {
  contracts: StoredContract[];
  /** Ids of other specs' finished sprints, which these may depend on. */
  finishedElsewhere: Set<string>;
  diagnostics: Diagnostic[];
}

/** A spec's contracts. A file wins over an inline contract of the same id. */
export function readContracts(root: string, spec: Spec): Contracts {
  const listed = new Set(spec.sprints);
  const byId = new Map<string, StoredContract>(
    spec.inlineContracts.map((contract) => [contract.contractId, { contract }]),
  );
  const finishedElsewhere = new Set<string>();
  const diagnostics: Diagnostic[] = [];

  for (const file of listJsonFiles(root, contractsFolder)) {
    const name = posix.basename(file, ".json");
    const read = tryContract(root, file);
    if (read instanceof Refusal) {
      if (listed.has(name) || name.replace(/-\d+$/, "") === `sprint-${spec.specId}`) throw read;
      const reason = read.diagnostics.find(({ severity }) => severity === "error");
      if (reason) diagnostics.push({ file, ...reason, severity: "warning" });
      continue;
    }
    const { contract, text } = read;
    if (contract.specId !== spec.specId && !listed.has(contract.contractId)) {
      if (contract.status === "passed" || contract.status === "completed") finishedElsewhere.add(contract.contractId);
      continue;
    }
    const twin = byId.get(contract.contractId)?.source?.file;
    if (twin !== undefined) {
      const fix = "remove one, or give it another contractId";
      throw new Refusal(error("duplicate_id", `${twin} and ${file} are both ${contract.contractId}`, { file, fix }));
    }
    byId.set(contract.contractId, { contract, source: { file, text } });
    diagnostics.push(...read.diagnostics);
  }
  return { contracts: [...byId.values()], finishedElsewhere, diagnostics };
}

function tryContract(
  root: string,
  file: string,
): { contract: SprintContract; text: string; diagnostics: Diagnostic[] } | Refusal {
  try {
    const text = readText(root, file);
    const reading = readSprintContract(text, file);
    return { contract: accept(reading), text, diagnostics: reading.diagnostics };
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown;
    throw thrown;
  }
}
