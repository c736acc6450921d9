import { type JobOrder, type RankedJob, rankJobs, type ScheduledJob } from "./rank-jobs.js";

/** `halted` is a failure after which nothing more starts. */
export type JobOutcome = "completed" | "failed" | "skipped" | "halted";
/** A job that cannot start is `skipped` if all that it lacks was skipped, and `not_run` otherwise. */
export type Dropped = "skipped" | "not_run";

export type ScheduleEvent<Id> = { type: "capacity"; slots: number } | { type: "ended"; id: Id; outcome: JobOutcome };
type ScheduleCommand<Id> = { type: "start"; id: Id } | { type: "drop"; id: Id; as: Dropped };

export interface Schedule<Id> {
  readonly jobs: readonly RankedJob<Id>[];
  readonly ranks: ReadonlyMap<Id, number>;
  readonly slots: number;
  readonly running: number;
  readonly halted: boolean;
  readonly ready: Heap;
  readonly predecessorsEnded: Table<number>;
  readonly outcomes: Table<JobOutcome | Dropped>;
}

interface Transition<Id> {
  schedule: Schedule<Id>;
  commands: ScheduleCommand<Id>[];
}

/** A schedule starts with no slots: its first event gives it some. */
export function createSchedule<Id>(listed: readonly ScheduledJob<Id>[], priority: JobOrder): Schedule<Id> {
  const jobs = rankJobs(listed, priority);
  return {
    jobs,
    ranks: new Map(jobs.map(({ id }, rank) => [id, rank])),
    slots: 0,
    running: 0,
    halted: false,
    ready: jobs.reduce<Heap>((ready, job, rank) => (job.predecessors === 0 ? push(ready, rank) : ready), undefined),
    predecessorsEnded: undefined,
    outcomes: undefined,
  };
}

/** The one scheduler: it knows dependencies, capacity and outcomes, and nothing else. */
export function advance<Id>(schedule: Schedule<Id>, event: ScheduleEvent<Id>): Transition<Id> {
  switch (event.type) {
    case "capacity":
      return fillSlots({ schedule: { ...schedule, slots: event.slots }, commands: [] });
    case "ended":
      return fillSlots(settle(schedule, schedule.ranks.get(event.id) ?? -1, event.outcome));
  }
}

/** A job is dropped only once all before it have ended, so that an `after` chain keeps its order across a gap. */
function settle<Id>(schedule: Schedule<Id>, ended: number, outcome: JobOutcome): Transition<Id> {
  let { ready, predecessorsEnded } = schedule;
  let outcomes = set(schedule.outcomes, ended, outcome);
  const commands: ScheduleCommand<Id>[] = [];
  const settled = [ended];
  for (const rank of settled) {
    for (const successor of jobAt(schedule, rank).successors) {
      const { id, needs, predecessors } = jobAt(schedule, successor);
      const count = (get(predecessorsEnded, successor) ?? 0) + 1;
      predecessorsEnded = set(predecessorsEnded, successor, count);
      if (count < predecessors) continue;
      const lacking = needs.map((need) => get(outcomes, need)).filter((state) => state !== "completed");
      if (lacking.length === 0) {
        ready = push(ready, successor);
        continue;
      }
      const as = lacking.every((state) => state === "skipped") ? "skipped" : "not_run";
      outcomes = set(outcomes, successor, as);
      commands.push({ type: "drop", id, as });
      settled.push(successor);
    }
  }
  const halted = schedule.halted || outcome === "halted";
  return {
    schedule: { ...schedule, running: schedule.running - 1, halted, ready, predecessorsEnded, outcomes },
    commands,
  };
}

function fillSlots<Id>({ schedule, commands }: Transition<Id>): Transition<Id> {
  let { ready, running } = schedule;
  const starts: ScheduleCommand<Id>[] = [];
  for (; ready && running < schedule.slots && !schedule.halted; ready = withoutTop(ready), running++) {
    starts.push({ type: "start", id: jobAt(schedule, ready.top).id });
  }
  return { schedule: { ...schedule, ready, running }, commands: [...commands, ...starts] };
}

function jobAt<Id>({ jobs }: Schedule<Id>, rank: number): RankedJob<Id> {
  const job = jobs[rank];
  if (!job) throw new Error("the schedule has no such job");
  return job;
}

/** An immutable min-heap of numbers (a leftist tree). Each change shares all but O(log n) of the old one. */
type Heap = { top: number; rank: number; left: Heap; right: Heap } | undefined;

function push(heap: Heap, value: number): Heap {
  return merge(heap, { top: value, rank: 1, left: undefined, right: undefined });
}

function withoutTop(heap: NonNullable<Heap>): Heap {
  return merge(heap.left, heap.right);
}

function merge(a: Heap, b: Heap): Heap {
  if (!a || !b) return a ?? b;
  if (b.top < a.top) return merge(b, a);
  const merged = merge(a.right, b);
  const [left, right] = (a.left?.rank ?? 0) >= (merged?.rank ?? 0) ? [a.left, merged] : [merged, a.left];
  return { top: a.top, rank: (right?.rank ?? 0) + 1, left, right };
}

/** An immutable table keyed by whole numbers (a binary trie). Each change shares all but O(log n) of the old one. */
type Table<Value> = { value?: Value; even?: Table<Value>; odd?: Table<Value> } | undefined;

function get<Value>(table: Table<Value>, key: number): Value | undefined {
  return key === 0 || !table ? table?.value : get(key % 2 ? table.odd : table.even, key >> 1);
}

function set<Value>(table: Table<Value>, key: number, value: Value): Table<Value> {
  if (key === 0) return { ...table, value };
  const side = key % 2 ? "odd" : "even";
  return { ...table, [side]: set(table?.[side], key >> 1, value) };
}
