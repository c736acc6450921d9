import { Refusal } from "../formats/diagnostic.js";
import type { Verdict } from "../formats/verdict.js";
import type { VerdictRecord } from "../journal/last-verdict.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { shellWord } from "./summarise-run.js";

export interface VerdictStatus {
  verdict: Verdict;
  at: string;
  base: string;
  tree: string;
  /** The files are no longer those that were judged. */
  stale: boolean;
  /** Names of the checks that did not pass. */
  objections: string[];
  next?: string;
}

/** A recorded verdict, held against the files as they are now. */
export async function verdictStatus(root: string, record: VerdictRecord): Promise<VerdictStatus> {
  const { verdict, at, base, tree, ignored, contract, spec, checks } = record;
  const now = await snapshotTree(root, { base, ignore: ignored, store: false }).catch((thrown: unknown) => {
    // The base may be gone, after a rebase and a clean-up.
    if (!(thrown instanceof Refusal)) throw thrown;
  });
  const stale = now !== tree;
  const words = [contract ?? [], record.baseGiven ? ["--base", record.baseGiven] : [], spec ? ["--spec", spec] : []];
  const again = ["specproof", "verify", ...words.flat().map(shellWord)].join(" ");
  const objections = checks.filter(({ status }) => status !== "PASS").map(({ name }) => name);
  return { verdict, at, base, tree, stale, objections, next: stale ? again : undefined };
}
