import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { checkDependencies } from "../formats/rules/check-dependencies.js";
import { sprintCriteria } from "../formats/spec/list-criteria.js";
import { featuresOf } from "../formats/spec/match-promises.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import type { Sprint } from "../formats/sprint/sprint.js";
import { withFileLock } from "../workspace/lock.js";
import { answersFor } from "./answers-for.js";
import { readDraftRecord } from "./draft-record.js";
import { findSpec, type SpecFile } from "./find-spec.js";
import { readContracts } from "./read-contracts.js";
import { saveContracts } from "./save-contracts.js";
import { type SyncedContract, syncContracts } from "./sync-contracts.js";

/** A spec's sprints in starting order. With `write`, contracts and the spec's own fields are brought up to date. */
export function loadSprints(
  root: string,
  specFile: SpecFile,
  { write }: { write: boolean },
): { sprints: Sprint[]; diagnostics: Diagnostic[] } {
  if (!write) return syncSprints(root, specFile, false);
  // What is written must follow from the spec as it is now: an answer may have come since it was read.
  return withFileLock(root, () => syncSprints(root, findSpec(root, specFile.file), true));
}

function syncSprints(root: string, specFile: SpecFile, write: boolean): ReturnType<typeof loadSprints> {
  const { spec } = specFile;
  const stored = readContracts(root, spec);
  const record = readDraftRecord(root, spec.specId);
  const synced = syncContracts(specFile, stored.contracts, record);

  const positions = new Map(spec.sprints.map((id, position) => [id, position]));
  const position = ({ contract }: SyncedContract): number => positions.get(contract.contractId) ?? spec.sprints.length;
  const ordered = synced.contracts.toSorted(
    (a, b) => position(a) - position(b) || a.contract.sprintNumber - b.contract.sprintNumber,
  );
  const drafted = new Set(synced.drafts.map(({ contractId }) => contractId));
  const sprints = ordered.map((entry, index) => {
    const { contract, source, pending } = entry;
    const implied =
      drafted.has(contract.contractId) || contract.dependsOn.length > 0
        ? []
        : impliedDependencies(spec, entry, ordered.slice(0, index));
    const dependsOn = [...contract.dependsOn, ...implied].filter((id) => !stored.finishedElsewhere.has(id));
    return {
      ...describeSprint(spec, entry),
      dependsOn,
      contractFile: write || pending !== "new" ? source?.file : undefined,
    };
  });
  refuseUnrunnable(specFile.file, sprints);
  if (write) saveContracts(root, specFile.file, synced, record);
  return { sprints, diagnostics: [...stored.diagnostics, ...synced.diagnostics] };
}

function describeSprint(spec: Spec, { contract }: SyncedContract): Omit<Sprint, "dependsOn"> {
  const { contractId: id, title, description } = contract;
  const criteria = sprintCriteria(spec, contract);
  const built = featuresOf(spec, contract);
  const answers = answersFor(
    spec,
    built.map(({ featureId }) => featureId),
  );
  const features = built.map((feature) => [
    feature.featureId,
    feature.title,
    feature.description,
    feature.acceptanceCriteria,
  ]);
  // Fields are named one by one, so that a new field of ours never reopens a landed sprint.
  const input = [features, criteria.map(({ id, text, method }) => [id, text, method]), answers];
  return { id, title, description, contract, criteria, answers, inputHash: hashOf(JSON.stringify(input)) };
}

/** A contract written with no `dependsOn` still waits for the earlier sprints that build what its features need. */
function impliedDependencies(spec: Spec, { contract }: SyncedContract, earlier: SyncedContract[]): string[] {
  const own = featuresOf(spec, contract);
  const needed = new Set(own.flatMap(({ featureId, dependencies }) => [featureId, ...dependencies]));
  return earlier
    .filter((other) => other.contract.features.some((id) => needed.has(id)))
    .map((other) => other.contract.contractId);
}

function refuseUnrunnable(specFile: string, sprints: Sprint[]): void {
  if (sprints.length === 0) {
    const fix = "add a feature, with its acceptanceCriteria";
    throw new Refusal(error("no_features", "the spec has nothing to build", { file: specFile, fix }));
  }
  const graph = sprints.map(({ id, dependsOn, contractFile = specFile }) => ({
    id,
    dependsOn,
    idPath: [contractFile],
    listPath: [contractFile],
  }));
  const faults = checkDependencies("sprint", graph).map(({ path: [file], ...fault }) => ({
    ...fault,
    file: String(file),
  }));
  if (faults.length > 0) throw new Refusal(faults);
}
