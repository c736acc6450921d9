import { readFileSync } from "node:fs";
import path from "node:path";
import { type StructuredPatchHunk, structuredPatch } from "diff";
import * as z from "zod";
import type { Verdict } from "../formats/verdict.js";
import type { BlobStore } from "../journal/blob-store.js";
import { eventSchema, type RecordedJudgement, type Write } from "../journal/events.js";
import { journalFile } from "../journal/read-journal.js";

/** One judging of a task. Its span also covers the copy, the base's tests and the runs on the old code. */
export interface GateRunView {
  task: string;
  startedAt: string;
  endedAt: string;
  verdict: Verdict;
  gates: RecordedJudgement["gates"];
}

interface History {
  gateRuns: GateRunView[];
  /** Every write, also those that were rolled back since. */
  writes: { task: string; step: number; write: Write }[];
}

const stampSchema = z.object({
  at: z.string(),
  type: z.string(),
  task: z.string().optional(),
});
const readWhole = new Set(["task_judged", "write_announced"]);

/** What a run's state forgets as it moves on. Call it on a journal that `readRun` has accepted. */
export function readHistory(root: string, runId: string): History {
  const history: History = { gateRuns: [], writes: [] };
  const lastActive = new Map<string, string>();
  for (const line of readFileSync(path.join(root, journalFile(runId)), "utf8")
    .split("\n")
    .slice(0, -1)) {
    const data: unknown = JSON.parse(line);
    const { at, type, task } = stampSchema.parse(data);
    if (type === "run_resumed") for (const id of lastActive.keys()) lastActive.set(id, at);
    if (task === undefined) continue;
    const event = readWhole.has(type) ? eventSchema.parse(data) : undefined;
    if (event?.type === "write_announced") history.writes.push(event);
    if (event?.type === "task_judged") {
      const { verdict, gates } = event.judgement;
      history.gateRuns.push({ task, startedAt: lastActive.get(task) ?? at, endedAt: at, verdict, gates });
    }
    lastActive.set(task, at);
  }
  return history;
}

/** Finding the shortest diff is quadratic in its length. Past this, the file is shown as replaced. */
const maxEditLength = 1000;

/** The hunks of a unified diff for one write, with no file header. */
export function diffBlobs(blobs: BlobStore, { before, after }: Pick<Write, "before" | "after">): string {
  const [old, now] = [before ? blobs.text(before.blob) : "", blobs.text(after)];
  const hunks = structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength })?.hunks ?? [replace(old, now)];
  const range = (start: number, lines: number): string => `${lines === 0 ? start - 1 : start},${lines}`;
  return hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ])
    .join("\n");
}

function replace(old: string, now: string): StructuredPatchHunk {
  const marked = (mark: string, text: string): string[] =>
    text === ""
      ? []
      : text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line);
  const [removed, added] = [marked("-", old), marked("+", now)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] };
}
