import { setTimeout as sleep } from "node:timers/promises";
import { keepPlan, planFileOf, storedPlan } from "../builders/plan/plan-builder.js";
import { messageOf } from "../formats/diagnostic.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { readEntries } from "../journal/read-journal.js";
import { taskOf } from "../journal/run-state.js";
import { writeRunFolder } from "../journal/write-run-folder.js";
import type { Stop } from "../models/model.js";
import { blockSprint, endSprint, markEnd, markSprint } from "../sprints/end-sprint.js";
import { markOrder, refsOf } from "../sprints/fleet-refs.js";
import { landedSprints } from "../sprints/landed-sprints.js";
import type { SpecBranch } from "../sprints/spec-branch.js";
import type { SpecRun } from "../sprints/spec-run.js";
import { removeFolder } from "../workspace/with-scratch-folder.js";
import { writeStatus } from "../workspace/write-status.js";
import { type PlacedOrder, ticketOf } from "./order.js";
import { loadDocument, type Remote } from "./remote.js";
import {
  copyOf,
  entriesAbout,
  type SprintState,
  sprintStateSchema,
  unpackEntries,
  unpackWork,
} from "./sprint-state.js";
import type { FleetAddress, FleetEnd } from "./ticket.js";

export type OpenFleet = Omit<FleetAddress, "remote"> & { remote: Remote };

const pollMilliseconds = 1000;

const detached: Stop = {
  kind: "stop",
  code: "detached",
  reason: "this command has stopped following the run, which goes on in the fleet",
  fix: "to stop the run itself, add --cancel",
};

/** Has the fleet carry out an order, and follows it to its end. Returns why the run stopped, if it did. */
export async function followOrder(
  run: SpecRun,
  branch: SpecBranch,
  { dispatcher, cancel, remote }: OpenFleet,
  order: PlacedOrder,
  open: Sprint[],
): Promise<Stop | undefined> {
  const { signal, gates } = run;
  const ticket = ticketOf(order);
  const collect = workCollector(run, branch, remote, order, open);
  await dispatcher.start(ticket);
  if (cancel) await dispatcher.cancel(ticket);

  let end: FleetEnd | undefined;
  let trouble: string | undefined;
  while (!end) {
    try {
      end = await dispatcher.endOf(ticket);
      if (!end) await collect();
      trouble = undefined;
    } catch (thrown) {
      // The run does not depend on us, so a server that is away is waited for.
      if (trouble === undefined && !signal.aborted) gates.onNotice?.(`still trying: ${messageOf(thrown)}`);
      trouble = messageOf(thrown);
    }
    if (!end) await sleep(pollMilliseconds, undefined, { signal }).catch(() => {});
    if (signal.aborted) return detached;
  }

  const collected = await collect();
  await settleSprints(run, branch, open, collected, end);
  const { specId } = order.spec;
  const own = [...collected.refs].filter(([ref]) => ref !== refsOf(specId).branch);
  if (own.length > 0) await remote.push(own.map(([ref, from]) => ({ ref, from, to: undefined })));
  await markOrder(run.root, specId, undefined);
  return end.stop && explain(end.stop, collected, open);
}

/** Leaves each sprint as a local run would: ended, blocked, or with its work in a copy for a person to see. */
async function settleSprints(
  run: SpecRun,
  branch: SpecBranch,
  open: Sprint[],
  { states }: Collected,
  { blocked }: FleetEnd,
): Promise<void> {
  const { root, journal } = run;
  const landed = await landedSprints(root, run.spec.specId, branch.tip);
  for (const sprint of open) {
    const { end } = taskOf(journal.run, sprint.id);
    const [landing, state] = [landed.get(sprint.id), states.get(sprint.id)];
    // Another client that followed this order may have cleared its states away first.
    if (!end && landing?.inputHash === sprint.inputHash)
      await endSprint(run, sprint, { verdict: landing.verdict, commit: landing.commit });
    else if (!end && blocked.includes(sprint.id)) blockSprint(journal, sprint.id);
    else if (end?.commit) await removeFolder(copyOf(root, journal, sprint.id));
    else if (state) await unpackWork(root, journal, sprint.id, state.work);
  }
}

function explain({ code, sprint }: NonNullable<FleetEnd["stop"]>, { states }: Collected, open: Sprint[]): Stop {
  if (code === "cancelled") return { kind: "stop", code, reason: "the run was cancelled" };
  if (code === "out_of_time")
    return { kind: "stop", code: "budget_spent", reason: "the run has used its time", fix: "raise --max-minutes" };
  const title = open.find(({ id }) => id === sprint)?.title;
  const told = states.get(sprint ?? "")?.stop;
  if (told?.code === code) return { kind: "stop", ...told, reason: `${title}: ${told.reason}` };
  return {
    kind: "stop",
    code,
    reason: `the fleet gave up on ${title ? `"${title}"` : "the run"} (${code})`,
    fix: "see what the workers printed",
  };
}

interface Collected {
  /** The spec's refs on the remote. */
  refs: Map<string, string>;
  states: Map<string, Omit<SprintState, "entries" | "blobs">>;
}

/** Gives a function that brings the branch, journal, plans and contracts here up to what the workers have pushed. */
function workCollector(
  run: SpecRun,
  branch: SpecBranch,
  remote: Remote,
  order: PlacedOrder,
  open: Sprint[],
): () => Promise<Collected> {
  const { root, journal } = run;
  const names = refsOf(order.spec.specId);
  const states: Collected["states"] = new Map();
  const read = new Map<string, string>();
  const written = readEntries(root, journal.run.runId);
  const known = new Map(open.map(({ id }) => [id, entriesAbout(id, written).length]));

  function take(sprint: Sprint, state: SprintState): void {
    const { entries, blobs, ...rest } = state;
    states.set(sprint.id, rest);
    // A plan that is here already may have been edited since, and stays.
    if (state.plan !== undefined && !storedPlan(root, sprint)) keepPlan(run, sprint, state.plan);
    const before = known.get(sprint.id) ?? 0;
    unpackEntries(journal, sprint.id, state, before);
    known.set(sprint.id, Math.max(before, entries.length));
    const task = taskOf(journal.run, sprint.id);
    if (task.end && task.end.verdict !== "BLOCKED") {
      markEnd(root, sprint, task.end.commit !== undefined);
      writeRunFolder(root, journal.run, [task]);
    } else if (entries.length > before) {
      markSprint(root, sprint, "in-progress");
      writeStatus(root, planFileOf(sprint), "in_progress");
    }
  }

  return async () => {
    const refs = await remote.fetch([names.branch, names.all]);
    const tip = refs.get(names.branch);
    if (tip !== undefined && tip !== order.tip) await branch.catchUp(tip);
    if (refs.get(names.order) !== order.commit) return { refs: new Map(), states };
    for (const sprint of open) {
      const commit = refs.get(names.state(sprint.id));
      if (commit === undefined || commit === read.get(sprint.id)) continue;
      take(sprint, await loadDocument(root, commit, sprintStateSchema));
      read.set(sprint.id, commit);
    }
    return { refs, states };
  };
}
