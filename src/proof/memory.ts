import { hashOf } from "../formats/hash-of.js";
import type { OldCodeResult } from "../formats/verdict.js";
import { git } from "../workspace/git.js";
import type { TrialMemory } from "./deep/trial-memory.js";
import type { GateRun } from "./gates/gate.js";

/** What earlier judgements of one sprint saw, so that the next repeats only what its edits touch. */
export interface Memory {
  /** Runs of the base's test files on new code, with the files that each ran. */
  asWritten: Map<string, { only: string[] | undefined; runs: GateRun[] }>;
  onOldCode: Map<string, OldCodeResult>;
  /** Deep proof, for each state of the sources. */
  trials: Map<string, TrialMemory>;
}

export function createMemory(): Memory {
  return { asWritten: new Map(), onOldCode: new Map(), trials: new Map() };
}

/** Gives what tells the change from `base` to `tree` from any other, but for the files that are left aside. */
export async function fingerprintChange(
  root: string,
  base: string,
  tree: string,
): Promise<(isAside: (file: string) => boolean) => string> {
  const listing = await git(root, ["diff-tree", "-r", "-z", "--no-renames", "--relative", base, tree]);
  const entries = [...listing.matchAll(/:[^\0]+\0([^\0]+)\0/g)];
  return (isAside) => hashOf([base, ...entries.filter(([, file = ""]) => !isAside(file))].join());
}
