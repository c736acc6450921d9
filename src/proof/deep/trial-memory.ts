import { hashOf } from "../../formats/hash-of.js";
import { readTestFile } from "../../languages/read-tests.js";
import type { TestResult } from "../../runners/runner.js";
import type { Change } from "../../workspace/list-changes.js";
import { type GateRun, suiteRunsOf } from "../gates/gate.js";
import { fingerprintChange, type TestId, type TrialMemory } from "../memory.js";
import type { Tried } from "../stages.js";
import { findTest } from "../suite/test-text.js";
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

export async function suiteOf(runs: readonly GateRun[], judged: Judged): Promise<Suite> {
  const passing = suiteRunsOf(runs)
    .flatMap((run) => run.tests ?? asOneTest(run))
    .filter(({ status }) => status === "passed");
  const stamps = new Map<string, Stamper>();
  for (const change of judged.changes) stamps.set(change.file, await stamperOf(change, judged.tree, passing));
  const idOf = ({ ranIn, file, fullName }: TestResult): TestId =>
    [file === undefined ? judged.tree : stamps.get(file)?.(fullName), ranIn, file, fullName].join("\0");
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

type Stamper = (fullName: string) => string;

/** A test is its own text and all that its file has outside the tests. So it stays the same when another is added. */
async function stamperOf({ file, after }: Change, tree: string, suite: readonly TestResult[]): Promise<Stamper> {
  // A file whose text we do not have may differ in any other tree.
  if (after === undefined) return () => tree;
  const whole = hashOf(after).slice(0, 16);
  const own = suite.filter((test) => test.file === file);
  const parsed = own.length > 0 ? await readTestFile(file, after) : undefined;
  const written = new Map(own.map((test) => [test.fullName, findTest(parsed, test)]));
  const tests = [...new Set(written.values())].filter((test) => test !== undefined).sort((a, b) => a.line - b.line);
  const names = new Set(tests.flatMap(({ titles, isTitled }) => (isTitled ? [] : titles.slice(-1))));
  if (tests.some(({ calls }) => [...calls].some((name) => names.has(name)))) return () => whole;

  let [shared, from] = ["", 0];
  for (const { text } of tests) {
    const at = after.indexOf(text, from);
    // One test lies inside another.
    if (at < 0) return () => whole;
    shared += after.slice(from, at);
    from = at + text.length;
  }
  const lines = (shared + after.slice(from)).split("\n");
  const setting = hashOf(lines.filter((line) => !/^[\s;]*$|^\s*(\/\/|#) /.test(line)).join("\n"));
  const stamps = new Map([...written].map(([name, test]) => [name, test && hashOf(setting + test.text).slice(0, 16)]));
  return (fullName) => stamps.get(fullName) ?? whole;
}
