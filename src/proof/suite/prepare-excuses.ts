import { tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import { belongsTo } from "../criteria/belongs-to.js";
import { type GateRun, loadFailuresOf, type Rules, testsOf } from "../gates/gate.js";
import type { ProofOptions } from "../judgement.js";
import { pairTests } from "./pair-tests.js";
import { isKnownFailure, testsNamed } from "./tests-named.js";

/**
 * Gives runs as a sprint is judged by them: without the failures that the base already had and that a later sprint
 * may mend. Never excused are this sprint's own tests and an unloadable file that it edited. Known failures stay
 * in, to be shown as a concern.
 */
export async function prepareExcuses(
  { root, base, sprint, criteria = [], criteriaTests = [], rules: { knownFailures } }: ProofOptions & { rules: Rules },
  baseRuns: readonly GateRun[],
  changes: readonly Change[],
): Promise<(runs: GateRun[]) => GateRun[]> {
  if (!sprint) return (runs) => runs;
  const isOwn = (text: string) => criteria.some((criterion) => belongsTo(text, criterion));
  const linked = new Set(
    criteriaTests.flatMap(({ tests }) => tests).flatMap((name) => testsNamed(name, testsOf(baseRuns))),
  );
  const red = testsOf(baseRuns).filter(
    (test) =>
      test.status === "failed" && !isOwn(test.fullName) && !linked.has(test) && !isKnownFailure(test, knownFailures),
  );
  const touched = new Set(changes.map(({ file }) => file));
  const unloadable = new Set<string>();
  for (const { file } of loadFailuresOf(baseRuns)) {
    const { stdout } = await tryGit(root, ["cat-file", "blob", `${base}:./${file}`]);
    if (!touched.has(file) && !knownFailures.includes(file) && !isOwn(stdout.toString())) unloadable.add(file);
  }

  return (runs) =>
    runs.map((run) => {
      if (run.outcome !== "failed" || !run.tests) return run;
      const wasRed = new Set(pairTests(red, run.tests).values());
      // A file that loads at last was failing as a whole, so each of its failures is an old one.
      const tests = run.tests.filter(
        (test) => test.status !== "failed" || !(wasRed.has(test) || unloadable.has(test.file ?? "")),
      );
      const loadFailures = run.loadFailures.filter(({ file }) => !unloadable.has(file));
      if (tests.length === run.tests.length && loadFailures.length === run.loadFailures.length) return run;
      const stillFails = loadFailures.length > 0 || tests.some(({ status }) => status === "failed");
      return { ...run, tests, loadFailures, outcome: stillFails ? "failed" : "passed" };
    });
}
