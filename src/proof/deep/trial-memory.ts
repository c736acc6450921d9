import { hashOf } from "../../formats/hash-of.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { type GateRun, suiteRunsOf } from "../gates/gate.js";
import { fingerprintChange, type TestId, type TrialMemory } from "../memory.js";
import type { Tried } from "../stages.js";
import type { ChangedFunction } from "./changed-code.js";

/** The tests that pass on the change. Only these can notice anything. */
export interface Suite {
  /** A suite that gives no per-test results is one test, which has no file. */
  tests: ReadonlyMap<TestId, TestResult>;
  idOf(test: TestResult): TestId;
}

interface Judged {
  tree: string;
  changes: readonly Change[];
}

export function suiteOf(runs: readonly GateRun[], judged: Judged): Suite {
  const stamps = new Map(judged.changes.map((change) => [change.file, stampOf(change, judged)]));
  const idOf = ({ ranIn, file, fullName }: TestResult): TestId =>
    [file === undefined ? judged.tree : stamps.get(file), ranIn, file, fullName].join("\0");
  const passing = suiteRunsOf(runs)
    .flatMap((run) => run.tests ?? asOneTest(run))
    .filter(({ status }) => status === "passed");
  return { idOf, tests: new Map(passing.map((test) => [idOf(test), test])) };
}

export function asOneTest({ gate: { command: name }, outcome, milliseconds }: GateRun): TestResult {
  const status = outcome === "passed" ? "passed" : "failed";
  return { suite: [], name, fullName: name, status, output: "", milliseconds };
}

/** What is known of these sources under these rules, less all that rests on a test that is no longer there. */
export async function recall(
  { root, base, tree, rules, memory: { trials } }: Pick<Tried, "root" | "base" | "tree" | "rules" | "memory">,
  suite: Suite,
  functions: readonly ChangedFunction[],
): Promise<TrialMemory> {
  const testFiles = new Set([...suite.tests.values()].map(({ file }) => file));
  const fingerprint = await fingerprintChange(root, base, tree);
  const sources = fingerprint((file) => testFiles.has(file) && !functions.some((fn) => fn.file === file));
  const key = hashOf(JSON.stringify([sources, rules, functions.map(({ probes }) => probes)]));
  const memory = trials.get(key) ?? emptyMemory();
  trials.set(key, memory);

  const isThere = (ids: readonly TestId[]): boolean => ids.every((id) => suite.tests.has(id));
  for (const record of memory.mutants.values()) if (!isThere(record.killers ?? [])) record.killers = undefined;
  // Any of the tests that were running may have reached the probe, so the others must be watched again.
  const all = new Set([...memory.sightings.values()].flatMap((sightings) => [...sightings]));
  for (const ids of [...all].filter((one) => !isThere(one))) {
    for (const sightings of memory.sightings.values()) sightings.delete(ids);
    for (const id of ids) memory.watched.delete(id);
  }
  for (const id of memory.watched) if (!suite.tests.has(id)) memory.watched.delete(id);
  return memory;
}

function emptyMemory(): TrialMemory {
  return { watched: new Set(), sightings: new Map(), mutants: new Map(), builds: false, spentMs: 0 };
}

/** A file whose text we do not have may differ in any other tree. */
function stampOf({ status, after }: Change, { tree }: Judged): string {
  if (status === "deleted") return status;
  return after === undefined ? tree : hashOf(after).slice(0, 16);
}
