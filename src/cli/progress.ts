import type { JournalEntry } from "../journal/events.js";
import type { Activity } from "../journal/journal.js";
import type { RunState } from "../journal/run-state.js";
import type { Download } from "../models/model.js";

/** Stands for the task in what belongs to none. No task's id is empty. */
export const noTask = "";

export const stepKey = (task: string, step: number): string => `${task}/${step}`;

/** The journal's fold, and what has happened since its last lines. */
export class LiveProgress {
  run: RunState | undefined;
  download: Download | undefined;
  /** Requests of this process, by `stepKey`. The fold also holds those that a killed one left open. */
  readonly requests = new Map<string, { since: number; firstTextAt?: number; bytes: number }>();
  /** By task. */
  readonly proofs = new Map<string, { since: number; stage?: string; gate?: string }>();
  /** The tasks that this process has taken up. */
  readonly started = new Set<string>();

  constructor(readonly since = Date.now()) {}

  follow(entry: JournalEntry, run: RunState): void {
    this.run = run;
    if (entry.type === "time_passed") return;
    this.proofs.delete(noTask);
    if (!("task" in entry)) return;
    this.started.add(entry.task);
    this.proofs.delete(entry.task);
    if (!("step" in entry)) return;
    const key = stepKey(entry.task, entry.step);
    if (entry.type === "attempt_started") this.requests.set(key, { since: Date.parse(entry.at), bytes: 0 });
    else this.requests.delete(key);
  }

  note(activity: Activity, now = Date.now()): void {
    if (activity.kind === "text") {
      const request = this.requests.get(stepKey(activity.task, activity.step));
      if (!request) return;
      // The first piece was made before the clock starts, so it does not count.
      if (request.firstTextAt === undefined) request.firstTextAt = now;
      else request.bytes += Buffer.byteLength(activity.text);
      return;
    }
    const { task = noTask } = activity;
    // Outside a task each stage is a wait of its own, while a task's proof is timed as a whole.
    if (task === noTask && activity.kind === "stage") this.proofs.delete(noTask);
    const known = this.proofs.get(task) ?? { since: now };
    const next = activity.kind === "stage" ? { stage: activity.stage, gate: undefined } : { gate: activity.command };
    this.proofs.set(task, { ...known, ...next });
  }
}
