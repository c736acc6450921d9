import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { planFileOf } from "../builders/plan/plan-builder.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { JournalEntry } from "../journal/events.js";
import { beginRun } from "../journal/fold.js";
import { Journal, type Listener } from "../journal/journal.js";
import { refsOf } from "../sprints/fleet-refs.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";
import type { Order } from "./order.js";
import { loadDocument, type Move, type Remote, storeDocument } from "./remote.js";
import { packBlobs, packWork, type SprintState, sprintStateSchema, unpackEntries } from "./sprint-state.js";
import type { FleetJob, Spent } from "./ticket.js";

const checkpointMilliseconds = 1000;

interface Holding {
  root: string;
  /** An empty folder for the sprint's journal and plan, which keeps them out of the worker's checkout. */
  scratch: string;
  remote: Remote;
  job: FleetJob;
  order: Order;
  sprint: Sprint;
  listener?: Listener;
}

/**
 * A sprint's state, unpacked on a worker. Each push goes only on top of the one before, so of two workers that hold
 * the same state, as after a lost heartbeat, only one can add to it.
 */
export class SharedSprint {
  readonly journal: Journal;
  private readonly entries: JournalEntry[] = [];
  /** What the run has spent apart from this sprint, so far as is known here. */
  private others: Spent;
  private readonly spentAt = new Map<string, Spent>();

  constructor(
    private readonly holding: Holding,
    readonly received: SprintState,
    private commit: string,
  ) {
    const { scratch, job, order, sprint } = holding;
    const start = { kind: "spec", subject: job.specId, title: order.spec.title, file: "" } as const;
    let listener: Listener | undefined;
    this.journal = new Journal(scratch, beginRun(job.order, new Date().toISOString(), start), (entry, run) => {
      if ("task" in entry) this.entries.push(entry);
      listener?.(entry, run);
    });
    this.journal.append({
      type: "tasks_listed",
      tasks: [{ id: sprint.id, title: sprint.title, dependsOn: [], criteria: [] }],
    });
    unpackEntries(this.journal, sprint.id, received, 0);
    listener = holding.listener;
    if (received.plan !== undefined) writeAtomically(path.join(scratch, planFileOf(sprint)), received.plan);
    // The budget is the whole run's.
    this.others = job.spent;
    Object.assign(this.journal.run.spent, {
      tokens: job.spent.tokens + received.spent.tokens,
      usd: job.spent.usd + received.spent.usd,
    });
  }

  get spent(): Spent {
    const [all, others] = [this.journal.run.spent, this.others];
    return { tokens: all.tokens - others.tokens, usd: all.usd - others.usd };
  }

  /** Under a budget, counts what the other sprints have pushed by now. The job knew only those that had ended. */
  async countOthers(): Promise<void> {
    const { root, remote, job, order } = this.holding;
    if (order.budget.tokens === undefined && order.budget.usd === undefined) return;
    const refs = order.open.filter((id) => id !== job.sprint).map((id) => refsOf(job.specId).state(id));
    if (refs.length === 0) return;
    const sum = { ...order.spent };
    for (const commit of (await remote.fetch(refs)).values()) {
      const spent = this.spentAt.get(commit) ?? (await loadDocument(root, commit, sprintStateSchema)).spent;
      this.spentAt.set(commit, spent);
      sum.tokens += spent.tokens;
      sum.usd += spent.usd;
    }
    const own = this.spent;
    this.others = sum;
    Object.assign(this.journal.run.spent, { tokens: sum.tokens + own.tokens, usd: sum.usd + own.usd });
  }

  /** Pushes the state as it is now, and `along` with it or not at all. */
  async push(progress: Pick<SprintState, "work" | "proven" | "stop">, along: Move[] = []): Promise<void> {
    const { root, scratch, remote, job, sprint } = this.holding;
    const entries = [...this.entries];
    const blobs = packBlobs(this.journal.blobs, entries);
    const state: SprintState = {
      entries,
      blobs,
      plan: readTextIfPresent(scratch, planFileOf(sprint)),
      spent: this.spent,
      ...progress,
    };
    const to = await storeDocument(root, state, this.commit, state.work);
    await remote.push([{ ref: refsOf(job.specId).state(sprint.id), from: this.commit, to }, ...along]);
    this.commit = to;
  }

  /** Pushes progress until `signal` fires, for the client to show and for the next worker if this one dies. */
  async pushProgress(signal: AbortSignal): Promise<void> {
    let pushed = this.entries.length;
    while (await sleep(checkpointMilliseconds, true, { signal }).catch(() => false)) {
      try {
        await this.countOthers();
        const { length } = this.entries;
        if (length === pushed) continue;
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
