import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { planFileOf } from "../../builders/plan/plan-builder.js";
import type { Sprint } from "../../formats/sprint/sprint.js";
import type { JournalEntry } from "../../journal/events.js";
import { beginRun } from "../../journal/fold.js";
import { Journal, type Listener } from "../../journal/journal.js";
import { readTextIfPresent } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { Order } from "./order.js";
import { type Parcel, packBlobs, packWork, unpackEntries } from "./parcel.js";
import { type Move, type Remote, refsOf } from "./remote.js";
import { storeDocument } from "./store-document.js";
import type { Job, Spent } from "./ticket.js";

const checkpointMilliseconds = 1000;

interface Holding {
  root: string;
  /** An empty folder for the sprint's journal and plan, which keeps them out of the worker's checkout. */
  desk: string;
  remote: Remote;
  job: Job;
  order: Order;
  sprint: Sprint;
  listener?: Listener;
}

/**
 * A sprint's parcel, unpacked on a worker. Each push goes only on top of the one before, so of two workers that hold
 * the same parcel, as after a lost heartbeat, only one can add to it.
 */
export class HeldParcel {
  readonly journal: Journal;
  private readonly entries: JournalEntry[] = [];

  constructor(
    private readonly holding: Holding,
    readonly received: Parcel,
    private commit: string,
  ) {
    const { desk, job, order, sprint } = holding;
    const start = { kind: "spec", subject: job.specId, title: order.spec.title, file: "" } as const;
    let listener: Listener | undefined;
    this.journal = new Journal(desk, beginRun(job.order, new Date().toISOString(), start), (entry, run) => {
      if ("task" in entry) this.entries.push(entry);
      listener?.(entry, run);
    });
    this.journal.append({
      type: "tasks_listed",
      tasks: [{ id: sprint.id, title: sprint.title, dependsOn: [], criteria: [] }],
    });
    unpackEntries(this.journal, sprint.id, received, 0);
    listener = holding.listener;
    if (received.plan !== undefined) writeAtomically(path.join(desk, planFileOf(sprint)), received.plan);
    // The budget is the whole run's.
    Object.assign(this.journal.run.spent, {
      tokens: job.spent.tokens + received.spent.tokens,
      usd: job.spent.usd + received.spent.usd,
    });
  }

  get spent(): Spent {
    const [all, others] = [this.journal.run.spent, this.holding.job.spent];
    return { tokens: all.tokens - others.tokens, usd: all.usd - others.usd };
  }

  /** Pushes the parcel as it is now, and `along` with it or not at all. */
  async push(state: Pick<Parcel, "work" | "proven" | "stop">, along: Move[] = []): Promise<void> {
    const { root, desk, remote, job, sprint } = this.holding;
    const entries = [...this.entries];
    const blobs = packBlobs(this.journal.blobs, entries);
    const parcel: Parcel = {
      entries,
      blobs,
      plan: readTextIfPresent(desk, planFileOf(sprint)),
      spent: this.spent,
      ...state,
    };
    const to = await storeDocument(root, parcel, this.commit, state.work);
    await remote.push([{ ref: refsOf(job.specId).parcel(sprint.id), from: this.commit, to }, ...along]);
    this.commit = to;
  }

  /** Pushes progress until `signal` fires, for the client to show and for the next worker if this one dies. */
  async pushProgress(signal: AbortSignal): Promise<void> {
    let pushed = this.entries.length;
    while (await sleep(checkpointMilliseconds, true, { signal }).catch(() => false)) {
      const { length } = this.entries;
      if (length === pushed) continue;
      try {
        const work = await packWork(this.holding.root, this.journal, this.holding.sprint.id);
        // Files and journal must tell of the same moment.
        if (length !== this.entries.length) continue;
        await this.push({ work });
        pushed = length;
      } catch {
        // The next round tries again. Trouble that lasts is reported by the push that ends the job.
      }
    }
  }
}
