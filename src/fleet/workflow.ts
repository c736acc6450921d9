// Temporal replays this code against old histories, so what it asks for, and in which order, must not change unguarded.

import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  workflowInfo,
} from "@temporalio/workflow";
import { cancelsOthers, type Stop } from "../models/model.js";
import { conductSprints, type SprintStage } from "../sprints/conduct-sprints.js";
import { type Activities, type FleetEnd, landingQueueOf, type Spent, type Ticket } from "./ticket.js";

/** A job takes as long as its model and gates do; only silence ends it. Each new attempt may go to another worker. */
const patience = {
  startToCloseTimeout: "7 days",
  heartbeatTimeout: "15 seconds",
  retry: { maximumAttempts: 6 },
  cancellationType: "WAIT_CANCELLATION_COMPLETED",
} as const;

export async function runSpec({ specId, order, sprints, spent, milliseconds }: Ticket): Promise<FleetEnd> {
  const { taskQueue } = workflowInfo();
  const { buildSprint } = proxyActivities<Activities>(patience);
  const { landSprint } = proxyActivities<Activities>({ ...patience, taskQueue: landingQueueOf(taskQueue) });
  const deadline = Date.now() + (milliseconds ?? Infinity);
  const work = new CancellationScope({ cancellable: true, timeout: milliseconds });
  const spentBy = new Map<string, Spent>();
  const end: FleetEnd = { blocked: [] };

  const through =
    (activity: typeof buildSprint) =>
    async (sprint: string): Promise<SprintStage | Stop> => {
      const others = [...spentBy].filter(([id]) => id !== sprint).map(([, sum]) => sum);
      try {
        const ended = await activity({ specId, order, sprint, spent: others.reduce(add, spent) });
        spentBy.set(sprint, ended.spent);
        return ended.stage;
      } catch (thrown) {
        const code = work.consideredCancelled ? (Date.now() < deadline ? "cancelled" : "out_of_time") : codeOf(thrown);
        end.stop ??= { code, sprint };
        return { kind: "stop", code, reason: code };
      }
    };

  // Every ready sprint is offered at once, and each worker takes as many as its model has slots for.
  await work.run(() =>
    conductSprints(sprints, {
      slots: sprints.length,
      build: through(buildSprint),
      land: through(landSprint),
      block: (id) => end.blocked.push(id),
      halt(stop) {
        if (cancelsOthers(stop)) work.cancel();
      },
    }),
  );
  return end;
}

function add(one: Spent, other: Spent): Spent {
  return { tokens: one.tokens + other.tokens, usd: one.usd + other.usd };
}

function codeOf(thrown: unknown): string {
  if (isCancellation(thrown)) return "cancelled";
  if (!(thrown instanceof ActivityFailure)) throw thrown;
  return (thrown.cause instanceof ApplicationFailure && thrown.cause.type) || "worker_lost";
}
