import path from "node:path";
import { isDeepStrictEqual as same } from "node:util";
import * as z from "zod/mini";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { differences } from "../formats/feature/revise-spec.js";
import { editJson } from "../formats/json/edit-json.js";
import { fieldsOf, itemsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept, type Path } from "../formats/reading.js";
import { withFileLock } from "../workspace/lock.js";
import { pathInside } from "../workspace/project-path.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import { updateSpec } from "./update-spec.js";

const folder = ".rstack/revisions";
const recordFile = `${folder}/record.json`;

const swapSchema = z.object({
  file: z.string(),
  path: z.array(z.union([z.string(), z.number()])),
  before: z.optional(z.unknown()),
  after: z.optional(z.unknown()),
});

/** One value of a JSON file, as it is and as it will be. */
export type Swap = z.output<typeof swapSchema>;

const revisionSchema = z.object({ specFile: z.string(), swaps: z.array(swapSchema) });
type Revision = z.output<typeof revisionSchema>;

/** A revision spans several files. It is written here first and whole, so that a kill leaves all of it or none. */
const recordSchema = z.object({
  format: z.literal("specproof-revisions-v1"),
  /** Oldest first. */
  made: z.array(revisionSchema),
  unwritten: z.optional(revisionSchema),
});
type RevisionRecord = z.output<typeof recordSchema>;

export function makeRevision(root: string, revision: Revision): Diagnostic[] {
  return withFileLock(root, () => {
    const record = readRecord(root);
    saveRecord(root, { ...record, made: [...record.made, revision], unwritten: revision });
    return finishRevision(root);
  });
}

/** Puts back what a spec's last revision changed, but for what a person has edited since. Undefined if it has none here. */
export function takeBackRevision(root: string, specFile: string): Diagnostic[] | undefined {
  return withFileLock(root, () => {
    const record = readRecord(root);
    const last = record.made.findLast((revision) => revision.specFile === specFile);
    if (!last) return undefined;
    const swaps = last.swaps.map((swap) => ({ ...swap, before: swap.after, after: swap.before }));
    saveRecord(root, { ...record, made: record.made.filter((one) => one !== last), unwritten: { specFile, swaps } });
    return finishRevision(root);
  });
}

/** Writes whatever the record has and the files still lack. It is safe to repeat. */
export function finishRevision(root: string): Diagnostic[] {
  if (!readRecord(root).unwritten) return [];
  return withFileLock(root, () => {
    const { unwritten, ...record } = readRecord(root);
    const { specFile, swaps = [] } = unwritten ?? {};
    const kept = [...new Set(swaps.map(({ file }) => file))].filter(
      (file) => !swapIn(root, file, swaps, file === specFile),
    );
    saveRecord(root, record);
    const fix = "see that it says what you mean";
    return kept.map((file) => warning("edit_kept", "its criteria were edited since, and stay so", { file, fix }));
  });
}

/** False if some value was neither as expected nor as wanted. */
function swapIn(root: string, file: string, swaps: Swap[], isSpec: boolean): boolean {
  const text = pathInside(root, file) === undefined && !isSpec ? undefined : readTextIfPresent(root, file);
  if (text === undefined) return true;
  const document = accept(parseJson(text, file));
  const due = swaps.filter((swap) => swap.file === file && !same(valueAt(document, swap.path), swap.after));
  const fitting = due.filter((swap) => same(valueAt(document, swap.path), swap.before));
  const edits = fitting.flatMap(({ path, before, after }) => differences(path, before, after));
  if (edits.length > 0) {
    const version = { path: ["version"], value: (Number(fieldsOf(document).version) || 1) + 1 };
    if (isSpec) updateSpec(root, file, [...edits, version]);
    else writeAtomically(path.join(root, file), editJson(text, edits));
  }
  return fitting.length === due.length;
}

export function valueAt(document: unknown, path: Path): unknown {
  return path.reduce((inner, key) => (typeof key === "number" ? itemsOf(inner)[key] : fieldsOf(inner)[key]), document);
}

function readRecord(root: string): RevisionRecord {
  const text = readTextIfPresent(root, recordFile);
  if (text === undefined) return { format: "specproof-revisions-v1", made: [] };
  const { data } = recordSchema.safeParse(parseJson(text, recordFile).value);
  if (data) return data;
  const details = { file: recordFile, fix: "delete it; undo then leaves the wording of earlier revisions as it is" };
  throw new Refusal(error("unreadable_revisions", "this record is damaged, or from a newer specproof", details));
}

function saveRecord(root: string, record: RevisionRecord): void {
  writeAtomically(path.join(root, folder, ".gitignore"), "*\n");
  writeAtomically(path.join(root, recordFile), `${JSON.stringify(record, null, 2)}\n`, 0o600);
}
