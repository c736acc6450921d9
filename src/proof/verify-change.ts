import { verdictOf } from "../formats/verdict.js";
import { checks } from "./checks/index.js";
import { judgeCriteria } from "./criteria/judge-criteria.js";
import type { VerifyOptions } from "./evidence.js";
import { summariseRun } from "./gates/summarise-run.js";
import { gatherEvidence } from "./gather-evidence.js";
import type { Judgement } from "./judgement.js";
import { listFailures } from "./list-failures.js";
import { weighOldTests } from "./old-tests/weigh-old-tests.js";

export type { VerifyOptions };

/** Judges a tree against a base, whoever wrote it. The user's files are not touched. */
export async function verifyChange(options: VerifyOptions): Promise<Judgement> {
  const evidence = await gatherEvidence(options);
  const results = checks.flatMap((check) => check(evidence) ?? []);
  const declared = new Map(weighOldTests(evidence).declared.map((old) => [old.test.fullName, old]));
  const testsChanged = [...declared].map(([name, { test, reason }]) => ({
    test: name,
    reason: reason || "no reason given",
    file: test.file,
  }));
  return {
    verdict: verdictOf(results),
    checks: results,
    criteria: judgeCriteria(evidence).map(({ result }) => result),
    gates: evidence.runs.map(summariseRun),
    failures: listFailures(evidence, results),
    ...(testsChanged.length > 0 && { testsChanged }),
    tree: options.tree,
  };
}
