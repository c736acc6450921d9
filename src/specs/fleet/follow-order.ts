import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../formats/diagnostic.js";
import type { Sprint } from "../../formats/sprint/sprint.js";
import { taskOf } from "../../journal/run-state.js";
import type { Stop } from "../../models/model.js";
import { removeFolder } from "../../workspace/with-scratch-folder.js";
import { blockSprint, endSprint } from "../end-sprint.js";
import { landedSprints } from "../landed-sprints.js";
import type { SpecBranch } from "../spec-branch.js";
import type { SpecRun } from "../spec-run.js";
import { type Collected, workCollector } from "./collect-work.js";
import { markOrder } from "./mark-order.js";
import { type StandingOrder, ticketOf } from "./order.js";
import { copyOf, unpackWork } from "./parcel.js";
import { type Remote, refsOf } from "./remote.js";
import type { Fleet, FleetEnd } from "./ticket.js";

export type OpenFleet = Omit<Fleet, "remote"> & { remote: Remote };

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
  order: StandingOrder,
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
  return end.stop && explain(end.stop, collected);
}

/** Leaves each sprint as a local run would: ended, blocked, or with its work in a copy for a person to see. */
async function settleSprints(
  run: SpecRun,
  branch: SpecBranch,
  open: Sprint[],
  { parcels }: Collected,
  { blocked }: FleetEnd,
): Promise<void> {
  const { root, journal } = run;
  const landed = await landedSprints(root, run.spec.specId, branch.tip);
  for (const sprint of open) {
    const { end } = taskOf(journal.run, sprint.id);
    const [landing, parcel] = [landed.get(sprint.id), parcels.get(sprint.id)];
    // Another client that followed this order may have cleared its parcels away first.
    if (!end && landing?.inputHash === sprint.inputHash)
      await endSprint(run, sprint, { verdict: landing.verdict, commit: landing.commit });
    else if (!end && blocked.includes(sprint.id)) blockSprint(journal, sprint.id);
    else if (end?.commit) await removeFolder(copyOf(root, journal, sprint.id));
    else if (parcel) await unpackWork(root, journal, sprint.id, parcel.work);
  }
}

function explain({ code, sprint }: NonNullable<FleetEnd["stop"]>, { parcels }: Collected): Stop {
  if (code === "cancelled") return { kind: "stop", code, reason: "the run was cancelled" };
  if (code === "out_of_time")
    return { kind: "stop", code: "budget_spent", reason: "the run has used its time", fix: "raise --max-minutes" };
  const told = parcels.get(sprint ?? "")?.stop;
  if (told?.code === code) return { kind: "stop", ...told, reason: `${sprint}: ${told.reason}` };
  return {
    kind: "stop",
    code,
    reason: `the fleet gave up on ${sprint ?? "the run"} (${code})`,
    fix: "see what the workers printed",
  };
}
