import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { BlobStore } from "./blob-store.js";
import { type EventOf, type JournalEntry, type JournalEvent, journalVersion } from "./events.js";
import { newRunId } from "./find-run.js";
import { beginRun, foldEntry } from "./fold.js";
import { journalFile, runFolder } from "./read-journal.js";
import type { RunState } from "./run-state.js";

/** With a `runId`, the run began in another clone. */
export type RunStart = Omit<EventOf<"run_started">, "type"> & { runId?: string };

export type Listener = (entry: JournalEntry, run: RunState) => void;

/** A run's journal, open for appending, with its fold kept current. The caller holds the run's lock. */
export class Journal {
  readonly blobs: BlobStore;
  /** For what is worth seeing but not keeping. */
  onActivity?: (activity: Activity) => void;
  private readonly descriptor: number;
  private length: number;

  static create(root: string, { runId, ...start }: RunStart, listener?: Listener): Journal {
    const run = beginRun(runId ?? newRunId(start.subject), new Date().toISOString(), start);
    const folder = path.join(root, runFolder(run.runId));
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, ".gitignore"), ".gitignore\njournal.jsonl\nblobs/\n");
    const journal = new Journal(root, run, listener);
    journal.append({ type: "run_started", ...start });
    return journal;
  }

  constructor(
    readonly root: string,
    readonly run: RunState,
    private readonly listener?: Listener,
  ) {
    this.blobs = new BlobStore(root, run.runId);
    mkdirSync(this.blobs.folder, { recursive: true, mode: 0o700 });
    this.descriptor = openSync(path.join(root, journalFile(run.runId)), "a+", 0o600);
    this.length = readFileSync(this.descriptor).lastIndexOf("\n") + 1;
    ftruncateSync(this.descriptor, this.length);
  }

  /** Once this returns, the event survives a kill. A line that a full disk cut short is taken back. */
  append(event: JournalEvent): void {
    this.adopt({ v: journalVersion, at: new Date().toISOString(), ...event });
  }

  /** The same for a line that was first written on another machine, and keeps its time. */
  adopt(entry: JournalEntry): void {
    const line = `${JSON.stringify(entry)}\n`;
    try {
      appendFileSync(this.descriptor, line);
    } catch (thrown) {
      ftruncateSync(this.descriptor, this.length);
      throw thrown;
    }
    this.length += Buffer.byteLength(line);
    foldEntry(this.run, entry);
    this.listener?.(entry, this.run);
  }

  /** For an event that announces a change to the user's files: it survives a power cut too. */
  announce(event: JournalEvent): void {
    this.append(event);
    fdatasyncSync(this.descriptor);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** What a run is doing between two lines of its journal. It is told to whoever watches, and never stored. */
export type Activity =
  /** A piece of a reply, reasoning included. */
  | { kind: "text"; task: string; step: number; text: string }
  /** A stage begins: of a sprint's proof, or with no task, of what comes before the sprints. */
  | { kind: "stage"; task?: string; stage: string }
  /** A gate starts. It has no task when it runs on the base, or for a plan on its own. */
  | { kind: "gate"; task?: string; command: string };
