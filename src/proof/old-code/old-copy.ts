// The old code, as new tests meet it: the base, with the change's tests, and its new names declared but empty.
import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { isMigration } from "../../environment/services/migrations.js";
import type { Emptiness } from "../../languages/emptiness.js";
import { isTestFile, languageOf, languages } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";
import { overlayFiles } from "../../workspace/overlay-files.js";
import { pathInside } from "../../workspace/project-path.js";
import { holdsOnlyTests } from "../suite/test-text.js";
import { type CopySetting, type TestCopy, withCopy } from "../suite/with-copy.js";

export interface OldCode {
  tree: string;
  changes: readonly Change[];
  /** Those of the changes that are taken back. */
  sources: readonly Change[];
}

/** What the new names give. With none, they are not declared at all. */
export type Filling = Emptiness["returns"] | undefined;

export function listOldSources(changes: readonly Change[], suiteFiles: ReadonlySet<string | undefined>): Change[] {
  return changes.filter((change) => !servesTests(change.file) && !holdsOnlyTests(change, suiteFiles));
}

export function isCompiled(testFiles: readonly (string | undefined)[]): boolean {
  return testFiles.every((file) => languageOf(file)?.oldCode?.compiles);
}

/** In the order in which they are tried. A change that adds no name has only one old code. */
export async function listFillings(
  testFiles: readonly (string | undefined)[],
  sources: readonly Change[],
): Promise<Filling[]> {
  if (isCompiled(testFiles)) return [undefined, "nothing"];
  const [nothing, inert] = [await emptyAll(sources, "nothing"), await emptyAll(sources, "inert")];
  return [...nothing].every(([change, text]) => inert.get(change) === text) ? ["nothing"] : ["nothing", "inert"];
}

export function withOldCopy<T>(
  setting: CopySetting,
  { tree, changes, sources }: OldCode,
  use: (copy: TestCopy, fill: (filling: Filling) => Promise<void>) => Promise<T>,
): Promise<T> {
  const takenBack = new Set(sources);
  const carried = changes.filter((change) => !takenBack.has(change)).map(({ file }) => file);
  return withCopy(setting, { tree: setting.base, installFor: tree }, async (copy) => {
    await overlayFiles(setting.root, { folder: copy.folder, tree, files: carried });
    return use(copy, async (filling) => filling && writeOldCode(copy.folder, sources, filling));
  });
}

/** Whether the new tests need this file as the change has it in order to run at all. */
function servesTests(file: string): boolean {
  const name = path.posix.basename(file);
  return isTestFile(file) || name === ".gitignore" || languages.some(({ manifests }) => manifests.test(name));
}

/** In a copy of the old code, declares every name that these changes add, and leaves it empty. */
async function writeOldCode(folder: string, changes: readonly Change[], returns: Emptiness["returns"]): Promise<void> {
  for (const [{ file, before }, text] of await emptyAll(changes, returns)) {
    if (text === undefined || !hasRoomFor(folder, file)) continue;
    const target = path.join(folder, file);
    mkdirSync(path.dirname(target), { recursive: true });
    if (before === undefined) rmSync(target, { recursive: true, force: true });
    writeFileSync(target, text);
  }
}

async function emptyAll(
  changes: readonly Change[],
  returns: Emptiness["returns"],
): Promise<Map<Change, string | undefined>> {
  // The old code has the old schema, and a migration that is declared but empty would break its tool.
  const sources = changes.filter(({ file }) => !servesTests(file) && !isMigration(file));
  const emptiness = { returns, moved: new Set((await Promise.all(sources.map(leftBehind))).flat()) };
  const texts = new Map<Change, string | undefined>();
  for (const change of sources) texts.set(change, await emptied(change, emptiness));
  return texts;
}

async function emptied(
  { file, status, before = "", after }: Change,
  emptiness: Emptiness,
): Promise<string | undefined> {
  if (after === undefined) return undefined;
  const oldCode = languageOf(file)?.oldCode;
  if (oldCode) return oldCode.declare(file, before, after, emptiness);
  if (status !== "added") return undefined;
  if (file.endsWith(".json")) return after.trimStart().startsWith("[") ? "[]\n" : "{}\n";
  return undefined;
}

/** Fingerprints of the declarations that a file no longer has under their old names. */
async function leftBehind({ file, before, after = "" }: Change): Promise<string[]> {
  const oldCode = languageOf(file)?.oldCode;
  if (before === undefined || !oldCode) return [];
  const read = (text: string) => oldCode.fingerprints(file, text);
  const kept = await read(after);
  return [...(await read(before))].filter(([name]) => !kept.has(name)).map(([, print]) => print);
}

/** The old tree may have a link or a file where the change has a folder. */
function hasRoomFor(folder: string, file: string): boolean {
  try {
    lstatSync(path.join(folder, file), { throwIfNoEntry: false });
    return pathInside(folder, path.dirname(file)) !== undefined;
  } catch {
    return false;
  }
}
