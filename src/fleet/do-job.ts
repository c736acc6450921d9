import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { taskOf } from "../journal/run-state.js";
import { interrupted } from "../models/ask-model.js";
import type { Stop } from "../models/model.js";
import { stopFor } from "../runs/conduct-run.js";
import type { SprintStage } from "../sprints/conduct-sprints.js";
import { refsOf } from "../sprints/fleet-refs.js";
import type { SpecRun, SpecSetting } from "../sprints/spec-run.js";
import { tryBuilding, tryLanding } from "../sprints/sprint.js";
import { removeSprintCopy } from "../sprints/sprint-copy.js";
import { withScratchFolder } from "../workspace/with-scratch-folder.js";
import { orderSchema } from "./order.js";
import { loadDocument, type Move, type Remote } from "./remote.js";
import { SharedSprint } from "./shared-sprint.js";
import { copyOf, packWork, sprintStateSchema, unpackWork } from "./sprint-state.js";
import type { FleetJob, JobEnd } from "./ticket.js";

/** What is a worker's own: its clone, its models, and what it trusts. */
export type WorkerSetting = Pick<SpecSetting, "root" | "models" | "wish" | "gates" | "allowRead" | "listener"> & {
  remote: Remote;
};

interface Turn {
  run: SpecRun;
  sprint: Sprint;
  held: SharedSprint;
  /** Of the remote's branch. */
  tip: string;
}

const orderGone: Stop = {
  kind: "stop",
  code: "order_not_found",
  reason: "the remote lacks this run's refs: the run has ended, or its client uses another remote",
};

/** Builds or lands one sprint of an order. It is safe to repeat, on any worker: the state says what is done. */
export async function doJob(
  worker: WorkerSetting,
  kind: "build" | "land",
  job: FleetJob,
  signal: AbortSignal,
): Promise<JobEnd | Stop> {
  const { root, remote, listener } = worker;
  const refs = refsOf(job.specId);
  const wanted = [refs.order, refs.branch, refs.state(job.sprint)];
  const found = await remote.fetch(wanted);
  const [placed, tip, commit] = wanted.map((ref) => found.get(ref));
  if (placed !== job.order || tip === undefined || commit === undefined) return orderGone;
  const [order, state] = await Promise.all([
    loadDocument(root, placed, orderSchema),
    loadDocument(root, commit, sprintStateSchema),
  ]);
  const sprint = order.sprints.find(({ id }) => id === job.sprint);
  if (!sprint) return orderGone;

  return withScratchFolder(async (scratch) => {
    const held = new SharedSprint({ root, scratch, remote, job, order, sprint, listener }, state, commit);
    const { journal } = held;
    const { spec, planned, tests, hint, testsChanged, budget } = order;
    const asked = { spec, planned, tests, hint, testsChanged, budget, landed: new Map(order.landed) };
    const wish = { ...worker.wish, builder: order.builder ?? worker.wish.builder };
    const run = {
      ...worker,
      ...asked,
      allowChange: order.allowChange,
      wish,
      journal,
      signal,
      gates: { ...worker.gates, deep: order.deep, offline: order.offline, signal },
    };
    try {
      const { end } = taskOf(journal.run, sprint.id);
      if (end) return { stage: end.commit ? "completed" : "failed", spent: held.spent };
      const stage = await { build, land }[kind]({ run, sprint, held, tip });
      return typeof stage === "string" ? { stage, spent: held.spent } : stage;
    } finally {
      journal.close();
      await removeSprintCopy(copyOf(root, journal, sprint.id));
    }
  });
}

async function build({ run, sprint, held, tip }: Turn): Promise<SprintStage | Stop> {
  const { root, journal } = run;
  if (held.received.proven) return "proven";
  await unpackWork(root, journal, sprint.id, held.received.work);
  await held.countOthers();
  const ended = new AbortController();
  const pushing = held.pushProgress(ended.signal);
  const built = await tryBuilding(run, sprint, tip)
    .catch((thrown: unknown) => stopOf(run, thrown))
    .finally(() => {
      ended.abort();
      return pushing;
    });

  if (built !== "failed" && built.kind === "proven") {
    const { start, tree, ...claim } = built.change;
    await held.push({ work: tree, proven: claim });
    return "proven";
  }
  await held.push({ work: await packWork(root, journal, sprint.id), stop: built === "failed" ? undefined : built });
  return built;
}

/** The branch and the state that says so move in one push, so a worker that dies after it leaves nothing to redo. */
async function land({ run, sprint, held, tip }: Turn): Promise<SprintStage | Stop> {
  const { work, proven } = held.received;
  const { start, judgement } = taskOf(run.journal.run, sprint.id);
  if (!work || !proven || !start || !judgement) return "outdated";
  const moves: Move[] = [];
  const moveTo = async (to: string): Promise<void> =>
    void moves.push({ ref: refsOf(run.spec.specId).branch, from: tip, to });
  const stage = await tryLanding(run, { tip, moveTo }, sprint, {
    kind: "proven",
    change: { start, tree: work, ...proven },
    judgement: { ...judgement, failures: [] },
  }).catch((thrown: unknown) => stopOf(run, thrown));

  if (stage === "completed") await held.push({}, moves);
  else if (stage === "outdated") await held.push({ work });
  // Past the move, the journal may say that it landed, which must never travel without the branch.
  else if (moves.length === 0) await held.push({ work, proven, stop: stage });
  return stage;
}

function stopOf({ root, signal }: SpecRun, thrown: unknown): Stop {
  return signal.aborted ? interrupted : stopFor(root, thrown);
}
