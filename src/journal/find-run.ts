import { error, Refusal } from "../formats/diagnostic.js";
import { isLocked, takeLock } from "../workspace/lock.js";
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

/** The newest run that `handle` names: by its own id, or its spec's or plan's id or file. With none, the newest. */
export function findRun(
  root: string,
  handle: string | undefined,
  suits: (run: RunState) => boolean = () => true,
): RunState {
  const { runs, diagnostics } = readRuns(root);
  const candidates = runs.filter(suits);
  const run = candidates.findLast((candidate) => handle === undefined || isNamedBy(candidate, handle));
  if (run) return run;
  const recent = candidates.slice(-5).map(({ runId }) => runId);
  const fix = recent.length > 0 ? `use one of ${recent.join(", ")}` : "see what there is with: specproof status";
  const message = handle === undefined ? "there is no run to act on" : `no such run: ${handle}`;
  throw new Refusal(diagnostics, error("run_not_found", message, { fix }));
}

const lockName = ({ kind, subject, file }: RunSubject): string => `${kind} ${kind === "plan" ? file : subject}`;

/** Does `work` as the only process that acts on this spec or plan. */
export async function withRunLock<Result>(
  root: string,
  subject: RunSubject,
  work: () => Promise<Result>,
): Promise<Result> {
  const lock = await takeLock(root, lockName(subject));
  if ("heldBy" in lock) {
    const message = `${subject.subject} is being run by process ${lock.heldBy}`;
    throw new Refusal(error("run_in_progress", message, { fix: "wait for it to end, or stop it and run this again" }));
  }
  try {
    return await work();
  } finally {
    lock.release();
  }
}

export function isLive(root: string, run: RunState): boolean {
  return run.phase === "open" && isLocked(root, lockName(run));
}
