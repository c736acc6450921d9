import { error, Refusal } from "../formats/diagnostic.js";
import { isLocked, takeLock } from "../workspace/lock.js";
import type { RunSubject } from "./find-run.js";
import type { RunState } from "./run-state.js";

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
