import { existsSync, mkdirSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import type { BlobStore } from "../journal/blob-store.js";
import { claimSchema, eventSchema, type JournalEntry, journalVersion, objectId } from "../journal/events.js";
import type { Journal } from "../journal/journal.js";
import { taskOf } from "../journal/run-state.js";
import { readRules } from "../proof/gates/read-rules.js";
import { listLeftovers } from "../sprints/leftovers.js";
import { removeSprintCopy } from "../sprints/sprint-copy.js";
import { sprintCopyOf } from "../sprints/unlanded-work.js";
import { createCopy } from "../workspace/create-copy.js";
import { locateRepository } from "../workspace/git.js";
import { relativePath } from "../workspace/project-path.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { spentSchema } from "./order.js";

const stamp = z.object({ v: z.number().check(z.maximum(journalVersion)), at: z.string() });
const entrySchema = z.intersection(stamp, eventSchema);

/** All that another machine needs to carry a sprint on. */
export const sprintStateSchema = z.object({
  /** The sprint's lines of the journal. They are only ever added to. */
  entries: z.array(entrySchema),
  /** What those lines refer to, in base 64. */
  blobs: z.array(z.string()),
  plan: z.optional(z.string()),
  /** The tree of its unlanded work. */
  work: z.optional(objectId),
  /** The work is ready to land, with the message that the building worker's hooks passed. */
  proven: z.optional(z.extend(claimSchema, { message: z.optional(z.string()) })),
  stop: z.optional(z.object({ code: z.string(), reason: z.string(), fix: z.optional(z.string()) })),
  /** Under this order. */
  spent: spentSchema,
});

export type SprintState = z.output<typeof sprintStateSchema>;

export function entriesAbout(sprint: string, entries: readonly JournalEntry[]): JournalEntry[] {
  return entries.filter((entry) => "task" in entry && entry.task === sprint);
}

export function packBlobs(store: BlobStore, entries: readonly JournalEntry[]): string[] {
  const hashes = new Set(JSON.stringify(entries).match(/(?<=")[0-9a-f]{64}(?=")/g));
  const stored = [...hashes].filter((hash) => existsSync(path.join(store.folder, hash)));
  return stored.map((hash) => store.bytes(hash).toString("base64"));
}

/** Adds to a journal the lines of a state after the first `known`. */
export function unpackEntries(journal: Journal, sprint: string, { entries, blobs }: SprintState, known: number): void {
  for (const blob of blobs) journal.blobs.keep(Buffer.from(blob, "base64"));
  for (const entry of entriesAbout(sprint, entries).slice(known)) journal.adopt(entry);
}

export const copyOf = (root: string, { run }: Journal, sprint: string): string =>
  sprintCopyOf(root, run.runId, taskOf(run, sprint));

/** The tree of a sprint's copy, if it has one. Files under `carry`, and those that tests wrote, stay here. */
export async function packWork(root: string, journal: Journal, sprint: string): Promise<string | undefined> {
  const { start: base } = taskOf(journal.run, sprint);
  const copy = copyOf(root, journal, sprint);
  if (base === undefined || !existsSync(copy)) return undefined;
  const [{ prefix }, { carry }] = await Promise.all([locateRepository(root), readRules(root, base)]);
  const folder = path.resolve(copy, prefix);
  const ignore = [...carry.map((entry) => relativePath(root, entry)), ...listLeftovers({ top: copy, folder })];
  return snapshotTree(root, { folder, base, ignore });
}

export async function unpackWork(
  root: string,
  journal: Journal,
  sprint: string,
  work: string | undefined,
): Promise<void> {
  const { start } = taskOf(journal.run, sprint);
  const folder = copyOf(root, journal, sprint);
  await removeSprintCopy(folder);
  if (start === undefined || work === undefined) return;
  mkdirSync(folder, { recursive: true });
  await createCopy(root, { tree: work, commit: start, folder, dependencies: false });
}
