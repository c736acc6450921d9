import type { BlobStore } from "../journal/blob-store.js";
import type { StepState } from "../journal/run-state.js";
import { versionOf } from "./write-output.js";

export interface Draft {
  /** The text of its file that the step is shown, if there is any. */
  text: string | undefined;
  /** The step's own work is left out of it. */
  afresh: boolean;
}

/**
 * A model that cannot repair copies whatever draft it sees. So a tiny model, or one whose repair left the failures as
 * they were, is shown the file as its step found it, and each attempt is a new try. Nobody else's edit is ever hidden.
 */
export function chooseDraft(state: StepState, target: string | undefined, tiny: boolean, blobs: BlobStore): Draft {
  const { repair, repairs, found, output } = state;
  const repeated = new Set(repairs.map(withoutLines)).size < repairs.length;
  const afresh = repair !== undefined && (tiny || repeated) && versionOf(target) === output;
  return afresh ? { text: found ? blobs.text(found) : undefined, afresh } : { text: target, afresh };
}

const withoutLines = (failures: string): string => failures.replace(/:\d+/g, "");

export const sameFailures = (one: string, other: string): boolean => withoutLines(one) === withoutLines(other);
