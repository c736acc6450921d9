import path from "node:path";
import { isTestFile, languageOf, languages } from "../../languages/index.js";
import { tryGit } from "../../workspace/git.js";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { GateRun, Rules } from "../gates/gate.js";
import { fingerprintChange } from "../memory.js";
import type { Subject } from "../stages.js";
import type { HarnessEdit } from "../suite/list-harness-edits.js";
import { holdsOnlyTests } from "../suite/test-text.js";
import { withCopy } from "../suite/with-copy.js";

/** What a change does to the base's tests. */
interface TestEdits {
  /** Every changed file that holds only tests, the added ones too. */
  testFiles: string[];
  /** Those of them that may alter what an old test does. */
  edited: ReadonlySet<string>;
  /** Those of these that other tests may depend on. */
  helpers: string[];
  /** Whether the old tests of this file have to be run again as they were written. */
  affects(file: string | undefined): boolean;
}

/** `suiteFiles` are the files in which the base has tests. */
export async function findEditedTests(
  subject: Subject,
  suiteFiles: ReadonlySet<string | undefined>,
): Promise<TestEdits> {
  const { changes } = subject;
  const testChanges = changes.filter((change) => holdsOnlyTests(change, suiteFiles));
  const edits = testChanges.filter((change) => change.status !== "added" || reachesOtherTests(change, changes));
  const edited = new Set(edits.map(({ file }) => file));
  const helpers = await listHelpers(subject, [...edited], suiteFiles);
  const affectsAll = harnessOf(subject).length > 0 || helpers.length > 0;
  const testFiles = testChanges.map(({ file }) => file);
  return { testFiles, edited, helpers, affects: (file) => affectsAll || edited.has(file ?? "") };
}

/** The settings that are put back along with the tests. */
export function harnessOf({ allowGateChanges, harnessEdits }: Subject): HarnessEdit[] {
  return allowGateChanges ? [] : harnessEdits;
}

/** Runs test files, or all of them, on the new code with the files in `putBack` as the base has them. */
export async function runAsWritten(
  subject: Subject & { rules: Rules },
  putBack: readonly string[],
  only: string[] | undefined,
): Promise<GateRun[]> {
  const { root, base, tree, rules, memory } = subject;
  const fingerprint = await fingerprintChange(root, base, tree);
  const key = fingerprint((file) => putBack.includes(file)) + JSON.stringify([rules.gates, rules.needs.prepare]);
  const known = memory.asWritten.get(key);
  if (known && (known.only === undefined || only?.every((file) => known.only?.includes(file)))) return known.runs;

  const harness = harnessOf(subject);
  const runs = await withCopy(subject, { tree }, async ({ folder, run }) => {
    await overlayFiles(root, { folder, tree: base, files: [...putBack, ...harness.map(({ file }) => file)] });
    for (const { file, restored } of harness) if (restored) writeAtomically(path.join(folder, file), restored);
    return run({ only, retry: true });
  });
  memory.asWritten.set(key, { only, runs });
  return runs;
}

const stemOf = (file: string): string => path.posix.parse(file).name;

/** The edited test files that other tests may depend on: those with no test in them, and those that are imported. */
async function listHelpers(
  { root, base }: { root: string; base: string },
  edited: readonly string[],
  suiteFiles: ReadonlySet<string | undefined>,
): Promise<string[]> {
  const stems = edited.filter((file) => suiteFiles.has(file)).map(stemOf);
  if (stems.length === 0) return [...edited];
  const search = ["grep", "-IhE", "-e", "(import|require|from)[ (]", base, "--"];
  const { stdout } = await tryGit(root, [...search, ":(icase)*test*", ":(icase)*spec*"]);
  const lines = stdout.toString().split("\n");
  const imported = new Map(languages.map((language) => [language, new Set(language.imports?.stemsIn(lines))]));
  return edited.filter((file) => {
    const language = languageOf(file);
    return !suiteFiles.has(file) || (language && imported.get(language)?.has(stemOf(file)));
  });
}

/** Whether an added test file can change what old tests do: a runner loads it unasked, or it shadows changed code. */
function reachesOtherTests({ file, after = "" }: Change, changes: readonly Change[]): boolean {
  const sources = changes.map((change) => change.file).filter((other) => !isTestFile(other));
  return languageOf(file)?.tests.reachesOthers?.(file, after, sources) ?? false;
}
