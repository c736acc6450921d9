import { isDeepStrictEqual } from "node:util";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { editJson } from "../formats/json/edit-json.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { featuresOf } from "../formats/spec/match-promises.js";
import { readSprintContract } from "../formats/sprint/read-sprint-contract.js";
import type { Draft, DraftRecord } from "./draft-record.js";
import type { SpecFile } from "./find-spec.js";
import { mergeDraft } from "./merge-draft.js";
import { placeDrafts } from "./place-drafts.js";
import { contractsFolder, type StoredContract } from "./read-contracts.js";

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
    const { contractId } = contract;
    const recorded = bases.get(contractId);
    if (recorded && ![...recorded.features, ...contract.features].some(known)) {
      const message = `${contractId} is left out, as ${recorded.features.join(", ")} is no longer in the spec`;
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
          `${id} changed, and ${contractId} was written by hand`,
          "see that it still agrees",
          source?.file,
        );
      }
      continue;
    }
    const { edits, kept } = mergeDraft(base, next, accept(parseJson(source.text, source.file)));
    if (kept.length > 0) {
      const message = `the spec changed, but your own edit of ${kept.join(", ")} in ${contractId} stays`;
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
