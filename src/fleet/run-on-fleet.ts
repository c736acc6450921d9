import { Client, Connection, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from "@temporalio/client";
import { type RunOptions, type RunOutcome, run } from "../actions/run.js";
import { error, messageOf, Refusal } from "../formats/diagnostic.js";
import { openFleet } from "./open-fleet.js";
import { type FleetFlags, fleetDefaults, reachTemporal } from "./reach-temporal.js";
import type { Dispatcher, Ticket } from "./ticket.js";
import type { runSpec } from "./workflow.js";

const callMilliseconds = 10_000;
/** How long a cancelled workflow may wait for a worker to end it. */
const cancelMilliseconds = 5_000;
/** Temporal's PENDING_ACTIVITY_STATE_SCHEDULED: no worker has the job. */
const queued = 1;

/** `run`, with a Temporal workflow to carry out the sprints. */
export async function runOnFleet(options: RunOptions & FleetFlags & { cancel?: boolean }): Promise<RunOutcome> {
  const { remote, taskQueue, cancel, onNotice } = { ...fleetDefaults, ...options };
  const { client, idle } = await reachTemporal(options, async (settings, namespace) => {
    const connection = await Connection.connect({ ...settings, connectTimeout: callMilliseconds / 2 });
    const described = connection.workflowService.describeTaskQueue({ namespace, taskQueue: { name: taskQueue } });
    const { pollers } = await described.catch(async (thrown: unknown) => {
      await connection.close();
      throw thrown;
    });
    return { client: new Client({ connection, namespace }), idle: pollers.length === 0 };
  });
  try {
    if (idle) onNotice?.(`No worker is on the queue ${taskQueue} yet. Start one in a clone: specproof worker`);
    return await run({ ...options, fleet: openFleet({ dispatcher: dispatcherOn(client, taskQueue), remote, cancel }) });
  } finally {
    await client.connection.close();
  }
}

function dispatcherOn(client: Client, taskQueue: string): Dispatcher {
  const idOf = ({ specId, order }: Ticket): string => `specproof/${specId}/${order.slice(0, 12)}`;
  const handleOf = (ticket: Ticket) => client.workflow.getHandle<typeof runSpec>(idOf(ticket));

  /** An error of the `expected` kind says that there was nothing left to do. */
  async function call(request: () => Promise<unknown>, expected?: new (...args: never[]) => Error): Promise<void> {
    await client.withDeadline(Date.now() + callMilliseconds, request).catch((thrown: unknown) => {
      if (expected && thrown instanceof expected) return;
      throw new Refusal(error("temporal_unreachable", `Temporal did not take a request: ${messageOf(thrown)}`));
    });
  }

  const start = (ticket: Ticket): Promise<void> => {
    const options = { workflowId: idOf(ticket), workflowIdReusePolicy: "REJECT_DUPLICATE", taskQueue } as const;
    return call(
      () => client.workflow.start<typeof runSpec>("runSpec", { ...options, args: [ticket] }),
      WorkflowExecutionAlreadyStartedError,
    );
  };

  let cancelledAt = Infinity;

  return {
    start,
    async cancel(ticket) {
      await call(() => handleOf(ticket).cancel(), WorkflowNotFoundError);
      cancelledAt = Date.now();
    },
    async endOf(ticket) {
      try {
        return await client.withDeadline(Date.now() + callMilliseconds, async () => {
          const { status, raw } = await handleOf(ticket).describe();
          // Only a worker can act on a cancellation, and there may be none. With no job in hand, nothing is left to save.
          const unattended = (raw.pendingActivities ?? []).every(({ state }) => state === queued);
          if (status.name === "RUNNING" && unattended && Date.now() - cancelledAt > cancelMilliseconds)
            await handleOf(ticket).terminate("cancelled");
          if (status.name === "RUNNING") return undefined;
          if (status.name === "COMPLETED") return handleOf(ticket).result();
          return { blocked: [], stop: { code: status.name === "FAILED" ? "workflow_failed" : "cancelled" } };
        });
      } catch (thrown) {
        if (!(thrown instanceof WorkflowNotFoundError)) throw thrown;
        // A server that keeps nothing on disk was restarted. The states know what is done.
        await start(ticket);
        return undefined;
      }
    },
  };
}
