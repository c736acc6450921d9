import type { Spec } from "../formats/spec/spec-schema.js";
import { draftContracts } from "../formats/sprint/draft-contracts.js";
import type { SprintContract } from "../formats/sprint/sprint-contract-schema.js";
import { type Draft, draftSchema } from "./draft-record.js";

/**
 * Today's draft of each feature, by the feature's id. A feature keeps the sprint that it had, wherever it has moved
 * to in the spec, and a requirement stays in its sprint when features are added: else landed sprints would reopen.
 */
export function placeDrafts(spec: Spec, contracts: SprintContract[], earlier: Draft[]): Map<string, Draft> {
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
