import type { Check } from "../formats/verdict.js";
import { verdictOf } from "../formats/verdict.js";
import { listProving } from "./checks/change-proven.js";
import { conclude } from "./checks/check.js";
import { listIdleSuites } from "./checks/gates-pass.js";
import { checks } from "./checks/index.js";
import { listUnseenReach } from "./checks/project-set-up.js";
import { judgeCriteria } from "./criteria/judge-criteria.js";
import type { Evidence } from "./evidence.js";
import { suiteRunsOf, summariseGate, testsOf } from "./gates/gate.js";
import { gatherEvidence } from "./gather-evidence.js";
import { decide, type Examination, type Failure, type Judgement, type ProofOptions } from "./judgement.js";
import { weighOldTests } from "./old-tests/weigh-old-tests.js";

/** Judges a tree against a base, whoever wrote it. The user's files are not touched. */
export async function verifyChange(options: ProofOptions): Promise<Judgement> {
  return decide(await examineChange(options));
}

export async function examineChange(options: ProofOptions): Promise<Examination> {
  const evidence = await gatherEvidence(options);
  const judge = (): Check[] => checks.flatMap((check) => check.judge(evidence) ?? []);
  if (options.deep && verdictOf(judge()) !== "FAIL") {
    options.onStage?.("Testing the tests");
    evidence.deepEvidence = await (await import("./deep/test-the-tests.js")).testTheTests(evidence);
  }
  const results = [...judge(), ...(await judgeByCaller(evidence))];
  const { deepEvidence: deep } = evidence;
  const declared = new Map(weighOldTests(evidence).declared.map((old) => [old.test.fullName, old]));
  const testsChanged = [...declared].map(([name, { test, reason }]) => ({
    test: name,
    reason: reason || "no reason given",
    file: test.file,
  }));
  const suiteWrote = suiteRunsOf(evidence.runs).flatMap(({ wrote = [] }) => wrote);
  const unexamined = [...listIdleSuites(evidence), ...listUnseenReach(evidence), ...(deep?.unexamined ?? [])];
  return {
    checks: results,
    criteria: judgeCriteria(evidence).map(({ result }) => result),
    gates: evidence.runs.map(summariseGate),
    proving: listProving(evidence),
    ...(deep && {
      deep: {
        unexecuted: deep.unexecuted,
        survivors: deep.survivors.map(({ file, line, says }) => ({ file, line, says })),
        killed: deep.killed,
        leftOut: deep.leftOut,
      },
    }),
    ...(unexamined.length > 0 && { unexamined }),
    failures: listFailures(evidence, results),
    ...(testsChanged.length > 0 && { testsChanged }),
    ...(options.sprint && suiteWrote.length > 0 && { suiteWrote }),
    tree: options.tree,
  };
}

/** A check that blames nothing in particular is told in its own words. */
function listFailures(evidence: Evidence, results: readonly Check[]): Failure[] {
  const failed = results.filter(({ status }) => status === "FAIL");
  const blamed = failed.length === 0 ? [] : checks.flatMap((check) => check.blame?.(evidence) ?? []);
  return blamed.length > 0 ? blamed : failed.map(({ evidence: output }) => ({ kind: "code", files: [], output }));
}

function judgeByCaller({ ownChecks = [], changes, runs }: Evidence): Promise<Check[]> {
  const subject = { changes, tests: testsOf(runs) };
  return Promise.all(
    ownChecks.map(async (own) => conclude(own.name, { otherwise: "it found nothing", ...(await own.check(subject)) })),
  );
}
