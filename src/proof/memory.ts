import { hashOf } from "../formats/hash-of.js";
import type { OldCodeResult } from "../formats/verdict.js";
import { git } from "../workspace/git.js";
import type { GateRun } from "./gates/gate.js";

/** What earlier judgements of one sprint saw, so that the next repeats only what its edits touch. */
export interface Memory {
  /** Runs of the base's test files on new code, with the files that each ran. */
  asWritten: Map<string, { only: string[] | undefined; runs: GateRun[] }>;
  onOldCode: Map<string, OldCodeResult>;
  oldViews: Map<string, string | undefined>;
  /** Deep proof, for each state of the sources. */
  trials: Map<string, TrialMemory>;
}

/** Names a test and its text, so that an edit makes it another test. */
export type TestId = string;

/** What trials have shown about one state of the sources. It outlasts an edit to a file of tests. */
export interface TrialMemory {
  /** They have run on probed code, and passed. */
  watched: Set<TestId>;
  /** For each probe, the times that it was reached, each as the tests that were running. */
  sightings: Map<string, Set<readonly TestId[]>>;
  mutants: Map<string, MutantRecord>;
  /** The tests run what a build makes of the sources. */
  builds: boolean;
  /** What a run of the tests takes besides the tests. */
  startMs?: number;
  spentMs: number;
}

export interface MutantRecord {
  passed: Set<TestId>;
  /** One test, or all that were running when it hung or crashed. */
  killers?: readonly TestId[];
  isUnbuilt?: boolean;
  /** It has had more than its quickest tests. */
  isWidened?: boolean;
}

export function createMemory(): Memory {
  return { asWritten: new Map(), onOldCode: new Map(), oldViews: new Map(), trials: new Map() };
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
