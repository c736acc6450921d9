import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { parseJson } from "../formats/json/parse-json.js";
import { slugOf } from "../formats/slug-of.js";
import { specCriteria } from "../formats/spec/list-criteria.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import type { Criterion, CriterionResult, TestTrial } from "../formats/verdict.js";
import type { WrittenTest } from "../languages/read-tests.js";
import { meaningOf } from "../proof/criteria/hold-to-base.js";
import { readRules } from "../proof/gates/read-rules.js";
import { type TestFinder, testFinder } from "../proof/suite/test-text.js";
import type { TestResult } from "../runners/runner.js";
import { addFile } from "../workspace/commit-tree.js";
import { entriesOf, git, tryGit } from "../workspace/git.js";
import { withFileLock } from "../workspace/lock.js";
import { pathInside } from "../workspace/project-path.js";
import { readText } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { listJsonFiles, proofsFolder } from "./find-spec.js";
import { homeOf, type SpecHome } from "./read-criteria.js";

const recordedTest = z.object({
  name: z.string(),
  file: z.optional(z.string()),
  /** It failed on the old code. */
  proves: z.optional(z.boolean()),
  /** A hash of each. Absent where the test's text was not found. */
  assertions: z.optional(z.array(z.string())),
});

const recordSchema = z.object({
  version: z.literal(1),
  /** A PlanSpec's id, or the folder's name of another tool's spec. */
  specId: z.string(),
  /** Where the wording lives: a PlanSpec's file, or that folder. */
  spec: z.string(),
  criteria: z.array(
    z.object({ id: z.string(), source: z.optional(z.string()), wording: z.string(), tests: z.array(recordedTest) }),
  ),
});

/** What was once shown, and by which tests. It is committed, so it outlives a squash and a clone. */
export type ProofRecord = z.infer<typeof recordSchema>;

export const wordingOfCriterion = ({ text }: Pick<Criterion, "text">): string => hashOf(meaningOf(text)).slice(0, 16);

export type RecordedTest = z.infer<typeof recordedTest>;

export const hashesOfAssertions = (test: WrittenTest | undefined): string[] | undefined =>
  test?.assertions.map(({ code }) => hashOf(code).slice(0, 6));

/** The criteria that tests prove or hold. */
async function shownCriteria(results: readonly CriterionResult[], find: TestFinder): Promise<ProofRecord["criteria"]> {
  const record = async ({ test, file, before }: TestTrial): Promise<RecordedTest> => {
    const suite = test.split(" > ");
    const written = await find({ name: suite.pop() ?? "", suite, file });
    return { name: test, file, proves: before === "fails" || undefined, assertions: hashesOfAssertions(written) };
  };
  const shown: ProofRecord["criteria"] = [];
  for (const { id, source, text, state, trials = [] } of results) {
    const passed = state === "proven" || state === "held" ? trials.filter(({ after }) => after === "passed") : [];
    const tests = await Promise.all(passed.map(record));
    if (tests.length > 0) shown.push({ id, source, wording: wordingOfCriterion({ text }), tests });
  }
  return shown;
}

const textOf = (home: SpecHome, criteria: ProofRecord["criteria"]): string =>
  `${JSON.stringify({ version: 1, ...home, criteria } satisfies ProofRecord, null, 2)}\n`;

/** A sprint's tree with the record of its proof, unless the project has turned records off or ignores their folder. */
export async function withProofRecord(
  root: string,
  tree: string,
  { spec, contractId, results }: { spec: Spec; contractId: string; results: readonly CriterionResult[] },
): Promise<string> {
  // A contract may restate a criterion, but it is the spec's own words that are watched.
  const promised = new Map(specCriteria(spec, []).map(({ id, text }) => [id, text]));
  const worded = results.map((result) => ({ ...result, text: promised.get(result.id) ?? result.text }));
  const entries = await shownCriteria(worded, testFinder(root, tree));
  const file = `${proofsFolder}/${contractId}.json`;
  if (entries.length === 0 || !(await readRules(root, tree)).recordProofs) return tree;
  const isIgnored = (await tryGit(root, ["check-ignore", "--quiet", file])).ok;
  return isIgnored ? tree : addFile(root, tree, file, textOf(homeOf(root, spec.specId), entries));
}

/** Writes what `verify` saw of a spec, and gives the file. A criterion that no longer holds keeps its earlier entry, so that it shows as drift. */
export async function recordVerified(
  root: string,
  tree: string,
  home: SpecHome,
  results: readonly CriterionResult[],
): Promise<string | undefined> {
  const entries = await shownCriteria(results, testFinder(root, tree));
  if (entries.length === 0) return undefined;
  // Two tools' folders can have one name.
  const file = `${proofsFolder}/${slugOf(home.specId, 60)}-${hashOf(home.spec).slice(0, 6)}.json`;
  if (pathInside(root, file) === undefined)
    throw new Refusal(error("outside_project", `${file} leads out of the project`, { file }));
  withFileLock(root, () => {
    const earlier = existsSync(path.join(root, file)) ? readRecord(root, file).criteria : [];
    const merged = results.flatMap(({ id }) => {
      const [was, now] = [earlier, entries].map((list) => list.find((one) => one.id === id));
      if (!now || was?.wording !== now.wording) return now ?? was ?? [];
      // Once committed, a test that proved its criterion can only be seen to hold it.
      const tests = now.tests.map((test) => ({
        ...test,
        proves: test.proves ?? was.tests.find(({ name }) => name === test.name)?.proves,
      }));
      return { ...now, tests };
    });
    writeAtomically(path.join(root, file), textOf(home, merged));
  });
  return file;
}

export function readProofRecords(root: string): ProofRecord[] {
  return listJsonFiles(root, proofsFolder).map((file) => readRecord(root, file));
}

/** The records that `tree` has, and `base` lacks or has otherwise. */
export async function recordsAdded(root: string, base: string, tree: string): Promise<ProofRecord[]> {
  const diff = ["diff-tree", "-r", "-z", "--name-only", "--relative", "--no-renames", "--diff-filter=AM", base, tree];
  const files = entriesOf(await git(root, [...diff, "--", proofsFolder])).filter((file) => file.endsWith(".json"));
  const records: ProofRecord[] = [];
  for (const file of files)
    records.push(readRecord(root, file, await git(root, ["cat-file", "blob", `${tree}:./${file}`])));
  return records;
}

function readRecord(root: string, file: string, text = readText(root, file)): ProofRecord {
  const { data } = recordSchema.safeParse(parseJson(text, file).value);
  if (data) return data;
  const fix = "restore it from git, or upgrade specproof";
  throw new Refusal(
    error("unreadable_proof", "this record of a proof is damaged, or from a newer version", { file, fix }),
  );
}

/** A test keeps its full name when it moves to another file, and its own name when its suite is renamed. */
export function followRecorded({ name: fullName, file }: RecordedTest, tests: TestResult[]): TestResult[] {
  const same = tests.filter((test) => test.fullName === fullName);
  const inPlace = same.filter((test) => test.file === file);
  if (same.length > 0) return inPlace.length > 0 ? inPlace : same;
  const namesakes = tests.filter(
    (test) => test.file === file && (fullName === test.name || fullName.endsWith(` > ${test.name}`)),
  );
  return file !== undefined && namesakes.length === 1 ? namesakes : [];
}
