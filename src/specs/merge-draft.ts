import { isDeepStrictEqual as same } from "node:util";
import { fieldsOf, itemsOf } from "../formats/json/is-record.js";
import type { Draft } from "./draft-record.js";
import type { Edit } from "./update-spec.js";

/** These belong to the contract's own life, not to its feature. */
const ownFields = new Set(["contractId", "sprintNumber", "status", "createdAt", "updatedAt", "successCriteria"]);

/**
 * Edits that carry the change from `base` to `next` into a stored contract, field by field and criterion by criterion.
 * Where a person changed the same thing, theirs stays and it is listed in `kept`.
 */
export function mergeDraft(base: Draft, next: Draft, stored: unknown): { edits: Edit[]; kept: string[] } {
  const current = fieldsOf(stored);
  const criteria = itemsOf(current.successCriteria).map(fieldsOf);
  const edits: Edit[] = [];
  const kept: string[] = [];
  const merge = (name: string, path: Edit["path"], was: unknown, is: unknown, value: unknown): void => {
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
