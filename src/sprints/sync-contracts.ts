import { isDeepStrictEqual, isDeepStrictEqual as same } from "node:util";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { editJson } from "../formats/json/edit-json.js";
import { fieldsOf, itemsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { featuresOf } from "../formats/spec/list-promises.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import { draftContracts } from "../formats/sprint/draft-contracts.js";
import { readSprintContract } from "../formats/sprint/read-sprint-contract.js";
import type { SprintContract } from "../formats/sprint/sprint-contract-schema.js";
import { type Draft, type DraftRecord, draftSchema } from "./draft-record.js";
import type { SpecFile } from "./find-spec.js";
import { contractsFolder, type StoredContract } from "./read-contracts.js";
import type { SpecEdit } from "./update-spec.js";

export interface SyncedContract extends StoredContract {
  /** Set when `source` is not yet what the file holds. */
  pending?: "new" | "changed";
}

export interface Synced {
  contracts: SyncedContract[];
  features: DraftRecord["features"];
  drafts: Draft[];
  diagnostics: Diagnostic[];
}

/** The contracts as they should be for the spec as it is now. Nothing is written. */
export function syncContracts(
  { file, spec }: SpecFile,
  stored: StoredContract[],
  record: DraftRecord | undefined,
): Synced {
  const features = Object.fromEntries(
    spec.features.map((feature) => [feature.featureId, hashOf(JSON.stringify(feature))]),
  );
  const known = (featureId: string): boolean => Object.hasOwn(features, featureId);
  const bases = new Map(record?.drafts.map((draft) => [draft.contractId, draft]));
  const placed = placeDrafts(
    spec,
    stored.map(({ contract }) => contract),
    [...bases.values()],
  );
  const synced: Synced = { contracts: [], features, drafts: [], diagnostics: [] };
  const warn = (code: string, message: string, fix: string, at = file): void => {
    synced.diagnostics.push(warning(code, message, { file: at, fix }));
  };

  for (const { contract, source } of stored) {
    const { contractId, title } = contract;
    const recorded = bases.get(contractId);
    if (recorded && ![...recorded.features, ...contract.features].some(known)) {
      const message = `"${title}" is left out, as ${recorded.features.join(", ")} is no longer in the spec`;
      warn("feature_removed", message, "delete the contract", source?.file);
      synced.drafts.push(recorded);
      continue;
    }
    const next = placed.get((recorded ?? contract).features[0] ?? "");
    const base = recorded ?? (source && next && isUntouched(contract, next) ? next : undefined);
    if (source === undefined || base === undefined || next === undefined) {
      synced.contracts.push({ contract, source });
      for (const id of contract.features.filter((id) => known(id) && record && record.features[id] !== features[id])) {
        warn(
          "contract_kept",
          `${id} changed, and the contract for "${title}" was written by hand`,
          "see that it still agrees",
          source?.file,
        );
      }
      continue;
    }
    const { edits, kept } = mergeDraft(base, next, accept(parseJson(source.text, source.file)));
    if (kept.length > 0) {
      const message = `the spec changed, but your own edit of ${kept.join(", ")} in "${title}" stays`;
      warn(
        "contract_kept",
        message,
        "see that they still agree, or delete the contract to have it drafted again",
        source.file,
      );
    }
    synced.drafts.push(edits.length + kept.length > 0 ? next : base);
    synced.contracts.push(
      edits.length > 0 ? fromText(source.file, editJson(source.text, edits), "changed") : { contract, source },
    );
  }

  const covered = new Set(
    synced.contracts.flatMap(({ contract }) => featuresOf(spec, contract).map(({ featureId }) => featureId)),
  );
  const held = new Set(stored.map(({ contract }) => contract.contractId));
  // A contract that names no feature may cover any of them, and drafting another could build the same thing twice.
  const vague = synced.contracts.some(({ contract }) => featuresOf(spec, contract).length === 0);
  for (const [featureId, draft] of placed) {
    if (covered.has(featureId)) continue;
    const ours = bases.has(draft.contractId) || (record !== undefined && !Object.hasOwn(record.features, featureId));
    if (held.has(draft.contractId) || (vague && !ours)) {
      const fix = `add "${featureId}" to "features" in the contract that builds it`;
      warn("feature_not_covered", `no contract names ${featureId}, so no sprint may build it`, fix);
      continue;
    }
    synced.drafts.push(draft);
    synced.contracts.push(fromDraft(draft));
  }
  return synced;
}

/** A contract that is just what we would draft is ours to keep in step, even with no record of it. */
function isUntouched(contract: StoredContract["contract"], draft: Draft): boolean {
  return isDeepStrictEqual({ ...fromDraft(draft).contract, status: contract.status }, contract);
}

function fromDraft(draft: Draft): SyncedContract {
  return fromText(`${contractsFolder}/${draft.contractId}.json`, `${JSON.stringify(draft, null, 2)}\n`, "new");
}

function fromText(file: string, text: string, pending: SyncedContract["pending"]): SyncedContract {
  return { contract: accept(readSprintContract(text, file)), source: { file, text }, pending };
}

/** These belong to the contract's own life, not to its feature. */
const ownFields = new Set(["contractId", "sprintNumber", "status", "createdAt", "updatedAt", "successCriteria"]);

/**
 * Edits that carry the change from `base` to `next` into a stored contract, field by field and criterion by criterion.
 * Where a person changed the same thing, theirs stays and it is listed in `kept`.
 */
function mergeDraft(base: Draft, next: Draft, stored: unknown): { edits: SpecEdit[]; kept: string[] } {
  const current = fieldsOf(stored);
  const criteria = itemsOf(current.successCriteria).map(fieldsOf);
  const edits: SpecEdit[] = [];
  const kept: string[] = [];
  const merge = (name: string, path: SpecEdit["path"], was: unknown, is: unknown, value: unknown): void => {
    if (same(was, value) || same(is, value)) return;
    if (same(was, is)) edits.push({ path, value });
    else kept.push(name);
  };

  for (const key of new Set([...Object.keys(base), ...Object.keys(next)])) {
    if (!ownFields.has(key)) merge(key, [key], base[key], current[key], next[key]);
  }

  const was = new Map(base.successCriteria.map((entry) => [entry.criterionId, entry]));
  const will = new Map(next.successCriteria.map((entry) => [entry.criterionId, entry]));
  const present = new Set(criteria.map(({ criterionId }) => criterionId));
  for (const [id, value] of will) {
    if (!present.has(id)) merge(id, ["successCriteria", -1], was.get(id), undefined, value);
  }
  // From the end, so that a removal shifts no position that is still to be edited.
  for (const [index, entry] of [...criteria.entries()].reverse()) {
    const id = String(entry.criterionId);
    const [before, after] = [was.get(id), will.get(id)];
    if (before === undefined || after === undefined) merge(id, ["successCriteria", index], before, entry, after);
    else
      for (const key of Object.keys(after))
        merge(id, ["successCriteria", index, key], before[key], entry[key], after[key]);
  }
  return { edits, kept: [...new Set(kept)] };
}

/**
 * Today's draft of each feature, by the feature's id. A feature keeps the sprint that it had, wherever it has moved
 * to in the spec, and a requirement stays in its sprint when features are added: else landed sprints would reopen.
 */
function placeDrafts(spec: Spec, contracts: SprintContract[], earlier: Draft[]): Map<string, Draft> {
  const drafts = draftContracts(spec).map(({ document }) => document);
  const holders = new Map(
    [...contracts, ...earlier].flatMap((holder) => holder.features.map((id) => [id, holder] as const)),
  );
  const taken = new Set([...contracts, ...earlier].map(({ contractId }) => contractId));
  const renamed = new Map<string, string>();
  const placed = new Map<string, Draft>();

  for (const document of drafts) {
    // The spread keeps the drafted order of the fields.
    const draft: Draft = { ...document, ...draftSchema.parse(document) };
    const [featureId = ""] = draft.features;
    let sprintNumber = draft.sprintNumber;
    while (taken.has(`sprint-${spec.specId}-${sprintNumber}`)) sprintNumber += 1;
    const place = holders.get(featureId) ?? { contractId: `sprint-${spec.specId}-${sprintNumber}`, sprintNumber };
    taken.add(place.contractId);
    renamed.set(draft.contractId, place.contractId);
    placed.set(featureId, { ...draft, contractId: place.contractId, sprintNumber: place.sprintNumber });
  }

  const byId = new Map([...placed.values()].map((draft) => [draft.contractId, draft]));
  const homes = new Map(
    earlier.flatMap(({ contractId, successCriteria }) =>
      successCriteria.map(({ criterionId }) => [criterionId, byId.get(contractId)] as const),
    ),
  );
  for (const draft of placed.values()) {
    draft.dependsOn = [...new Set(draft.dependsOn.map((id) => renamed.get(id) ?? id))];
    draft.successCriteria = draft.successCriteria.filter((criterion) => {
      const home = homes.get(criterion.criterionId) ?? draft;
      if (home !== draft) home.successCriteria.push(criterion);
      return home === draft;
    });
  }
  return placed;
}
