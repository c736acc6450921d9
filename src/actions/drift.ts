import { loadPermissions } from "../config/load-settings.js";
import type { PermissionFlags } from "../config/settings.js";
import { noteUnconfined } from "../environment/consent.js";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import type { Criterion } from "../formats/verdict.js";
import { type DriftState, writeLastDrift } from "../journal/last-drift.js";
import { type GateRun, loadFailuresOf, testRunOf, testsOf } from "../proof/gates/gate.js";
import { readRules } from "../proof/gates/read-rules.js";
import { lostAssertions, type TestFinder, testFinder } from "../proof/suite/test-text.js";
import { withCopy } from "../proof/suite/with-copy.js";
import { hashOfPromises } from "../report/freshness.js";
import { briefOutput } from "../runners/explain-failure.js";
import { withRunners } from "../runners/index.js";
import type { TestResult } from "../runners/runner.js";
import { findForeignSpec } from "../sprints/foreign-specs.js";
import {
  followRecorded,
  hashesOfAssertions,
  type ProofRecord,
  type RecordedTest,
  readProofRecords,
  wordingOfCriterion,
} from "../sprints/proof-records.js";
import { currentCriteria } from "../sprints/read-criteria.js";
import { findProject } from "../workspace/find-project.js";
import { relativePath } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { resolveBase } from "../workspace/resolve-base.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { type ActionOptions, type Outcome, type OwnProof, outcome } from "./outcome.js";

export interface DriftOptions extends ActionOptions, PermissionFlags, Pick<OwnProof, "ownRunners"> {
  /** A spec's id, file or folder. The default is every spec that has a record. */
  spec?: string;
  signal?: AbortSignal;
  onNotice?(message: string): void;
  onGate?(command: string): void;
}

export interface DriftOutcome extends Outcome {
  criteria: { id: string; source?: string; spec: string; state: DriftState; tests: string[]; evidence: string }[];
}

type Drifted = DriftOutcome["criteria"][number];

/** Says whether each criterion that was once proven still is, by running the tests on the files as they are. */
export function drift(options: DriftOptions = {}): Promise<DriftOutcome> {
  return withRunners(options.ownRunners, async () => {
    const root = findProject(options);
    const records = chooseRecords(root, options);
    const { permissions, diagnostics } = loadPermissions(root, options);
    diagnostics.push(...(await noteUnconfined(permissions)));
    const { id: base } = await resolveBase(root, "HEAD");
    const tree = await snapshotTree(root, { base });
    const rules = await readRules(root, tree);
    const setting = { ...options, ...permissions, root, base, rules };
    const limits = { gates: ["build" as const, "test" as const], timeoutSeconds: rules.timeoutSeconds };
    const runs = await withCopy(setting, { tree }, (copy) => copy.run({ retry: true }, limits));
    options.signal?.throwIfAborted();
    const broken = runs.find((run) => run.outcome === "missing");
    if (broken)
      throw new Refusal(
        error("broken_environment", `\`${broken.gate.command}\` cannot run:\n${briefOutput(broken.output)}`, {
          fix: "install what it needs",
        }),
      );

    const criteria = new Map<string, Drifted>();
    const find = testFinder(root, tree);
    for (const record of records) {
      const gutted = await findGutted(record, testsOf(runs), find);
      for (const one of judgeRecord(root, record, await wordingsNow(root, record, diagnostics), runs, gutted)) {
        // A criterion that was proven again, in other words or by other tests, has two records.
        const key = `${record.spec}\0${one.source ?? one.id}`;
        if (rank(one) <= rank(criteria.get(key) ?? one)) criteria.set(key, one);
      }
    }
    const all = [...criteria.values()];
    if (options.spec === undefined) writeLastDrift(root, { base, tree, promises: hashOfPromises(root), criteria: all });
    return { ...outcome(all.every(({ state }) => state === "kept") ? 0 : 1, diagnostics), criteria: all };
  });
}

const rank = ({ state }: Drifted): number => ["failed", "kept", "untested", "reworded"].indexOf(state);

function chooseRecords(root: string, { spec, cwd }: DriftOptions): ProofRecord[] {
  const places = spec === undefined ? [] : [spec, relativePath(root, spec), findForeignSpec(root, spec, cwd)?.folder];
  const records = readProofRecords(root).filter(
    (record) => spec === undefined || places.includes(record.specId) || places.includes(record.spec),
  );
  if (records.length > 0) return records;
  const fix = "apply a run's commits, or record what tests show now: specproof verify --spec <spec> --record";
  throw new Refusal(
    error("nothing_recorded", `no proof of ${spec ?? "any spec"} is recorded in .bober/proofs`, { fix }),
  );
}

/** Undefined when the spec was never committed, or has gone. */
async function wordingsNow(
  root: string,
  record: ProofRecord,
  diagnostics: Diagnostic[],
): Promise<Criterion[] | undefined> {
  const criteria = await currentCriteria(root, record);
  const message = `${record.spec} is not here, so a change of wording cannot be seen`;
  if (!criteria && !diagnostics.some((one) => one.message === message))
    diagnostics.push(warning("spec_absent", message, { fix: "commit the spec" }));
  return criteria;
}

/** The recorded tests that have lost assertions. Where the record lists none, a test must at least have one. */
async function findGutted(record: ProofRecord, ran: TestResult[], find: TestFinder): Promise<Set<RecordedTest>> {
  const gutted = new Set<RecordedTest>();
  for (const recorded of record.criteria.flatMap(({ tests }) => tests)) {
    const [test] = followRecorded(recorded, ran);
    const [was, is] = [recorded.assertions, test && hashesOfAssertions(await find(test))];
    // One that was proven by a crash of the old code never needed any.
    const needsOne = !(was?.length === 0 && recorded.proves);
    if (is && (is.length === 0 ? needsOne : lostAssertions(was ?? [], is).length > 0)) gutted.add(recorded);
  }
  return gutted;
}

function judgeRecord(
  root: string,
  record: ProofRecord,
  now: Criterion[] | undefined,
  runs: GateRun[],
  gutted: ReadonlySet<RecordedTest>,
): Drifted[] {
  const wordings = new Set(now?.map(wordingOfCriterion));
  const ran = testsOf(runs);
  return record.criteria.map(({ id, source, wording, tests: recorded }): Drifted => {
    const tests = recorded.map(({ name }) => name);
    const about = { id, source, spec: record.specId, tests };
    // Its words may have moved to another number.
    if (now && !wordings.has(wording)) {
      const text = now.find((criterion) => (source ? criterion.source === source : criterion.id === id))?.text;
      return {
        ...about,
        state: "reworded",
        evidence: text === undefined ? "it is no longer in the spec" : `it now says: ${text}`,
      };
    }
    // A test that passed on the old code too would pass with the feature gone.
    const telling = recorded.some(({ proves }) => proves) ? recorded.filter(({ proves }) => proves) : recorded;
    const found = telling.flatMap((test) => followRecorded(test, ran));
    const failed = recorded.flatMap((test) => followRecorded(test, ran)).find(({ status }) => status === "failed");
    if (failed) return { ...about, state: "failed", evidence: `"${failed.fullName}" fails: ${failed.output}` };
    const weakened = telling.find((test) => gutted.has(test) && (test.proves || test.assertions?.length));
    if (weakened) return { ...about, state: "untested", evidence: `"${weakened.name}" has lost assertions` };
    const holding = telling
      .flatMap((test) => (gutted.has(test) ? [] : followRecorded(test, ran)))
      .find(({ status }) => status === "passed");
    if (holding) return { ...about, state: "kept", evidence: `"${holding.fullName}" passes` };

    const titles = tests.map((name) => name.replace(/.* > |\[.*/g, ""));
    const unloaded = loadFailuresOf(runs).find(({ file }) =>
      titles.some((title) => readBytes(root, file)?.includes(title)),
    );
    if (unloaded) return { ...about, state: "failed", evidence: `${unloaded.file} does not load: ${unloaded.output}` };
    const testRun = testRunOf(runs);
    if (testRun && testRun.outcome !== "passed" && testRun.tests === undefined)
      return { ...about, state: "failed", evidence: `\`${testRun.gate.command}\` fails before any test runs` };
    const why =
      found.length === 0
        ? "no longer runs"
        : found.some(({ status }) => status === "passed")
          ? "asserts nothing"
          : "is skipped";
    return { ...about, state: "untested", evidence: `"${telling[0]?.name}" ${why}` };
  });
}
