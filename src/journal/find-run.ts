import * as z from "zod/mini";
import { error, Refusal } from "../formats/diagnostic.js";
import { isLocked, noteOnLock, readLockNotes, takeLock } from "../workspace/lock.js";
import { listRunIds, readRun, readRuns } from "./read-journal.js";
import type { RunState } from "./run-state.js";

export type RunSubject = Pick<RunState, "kind" | "subject" | "file">;

const slugOf = (subject: string): string => subject.replace(/[^\w-]+/g, "-").slice(0, 120);

/** Ids sort by time, to the millisecond. */
export function newRunId(subject: string): string {
  const [date, time = ""] = new Date().toISOString().split("T");
  return `${date}-${time.replace(/\D/g, "")}-${slugOf(subject)}`;
}

/** The run that running this spec or plan again would resume. Two plan files may share an id. */
export function latestRunOf(root: string, { kind, subject, file }: RunSubject): RunState | undefined {
  for (const runId of listRunIds(root).reverse()) {
    const run = runId.endsWith(`-${slugOf(subject)}`) ? readRun(root, runId) : undefined;
    if (run?.kind !== kind || run.subject !== subject || (kind === "plan" && run.file !== file)) continue;
    return run.phase === "undone" ? undefined : run;
  }
  return undefined;
}

export function isNamedBy(run: RunState, handle: string): boolean {
  return [run.runId, run.subject, run.file, run.branch].includes(handle);
}

/**
 * The newest run that `handle` names: by its own id, or its spec's or plan's id or file.
 * With none, the one that was last worked on, since a revision or a retry carries an older run on.
 */
export function findRun(
  root: string,
  handle: string | undefined,
  suits: (run: RunState) => boolean = () => true,
): RunState {
  const { runs, diagnostics } = readRuns(root);
  const candidates = runs.filter(suits);
  if (handle === undefined) candidates.sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  const run = candidates.findLast((candidate) => handle === undefined || isNamedBy(candidate, handle));
  if (run) return run;
  const recent = candidates.slice(-5).map(({ runId }) => runId);
  const fix = recent.length > 0 ? `use one of ${recent.join(", ")}` : "see what there is with: specproof status";
  const message = handle === undefined ? "there is no run to act on" : `no such run: ${handle}`;
  throw new Refusal(diagnostics, error("run_not_found", message, { fix }));
}

const lockName = ({ kind, subject, file }: RunSubject): string => `${kind} ${kind === "plan" ? file : subject}`;

/** Does `work` as the only process that acts on this spec or plan. If that `startsRun`, others see it from now on. */
export async function withRunLock<Result>(
  root: string,
  subject: RunSubject,
  work: () => Promise<Result>,
  { startsRun = true } = {},
): Promise<Result> {
  const lock = await takeLock(root, lockName(subject));
  if ("heldBy" in lock) {
    const message = `${subject.subject} is being run by process ${lock.heldBy}`;
    throw new Refusal(error("run_in_progress", message, { fix: "wait for it to end, or stop it and run this again" }));
  }
  try {
    if (startsRun) announceRun(root, subject);
    return await work();
  } finally {
    lock.release();
  }
}

const announcementSchema = z.object({
  kind: z.enum(["plan", "spec"]),
  subject: z.string(),
  file: z.string(),
  since: z.string(),
  runId: z.optional(z.string()),
});

/** What a living process is at work on. It has no `runId` until its first gates have run and it opens a journal. */
export type Announcement = z.infer<typeof announcementSchema>;

/** For the holder of the subject's lock. The lock alone does not tell which of the subject's runs is alive. */
export function announceRun(root: string, { kind, subject, file }: RunSubject, runId?: string): void {
  const announcement: Announcement = { kind, subject, file, since: new Date().toISOString(), runId };
  noteOnLock(root, lockName(announcement), JSON.stringify(announcement));
}

export function listAnnounced(root: string): Announcement[] {
  return readLockNotes(root).flatMap((note) => {
    try {
      return announcementSchema.parse(JSON.parse(note));
    } catch {
      // A full disk cut it short, which must not take `status` down.
      return [];
    }
  });
}

/** A process was writing this run when it was read. One that has closed its journal since did not die. */
export function isLive(root: string, { phase, runId }: RunState): boolean {
  if (phase !== "open") return false;
  return listAnnounced(root).some((one) => one.runId === runId) || readRun(root, runId)?.phase !== "open";
}

/** It is live, or a process may be about to resume it. */
export function isInUse(root: string, run: RunState): boolean {
  return run.phase === "open" && isLocked(root, lockName(run));
}
