import { DefaultLogger, makeTelemetryFilterString, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { openWorkshop, type WorkshopOptions } from "../actions/open-workshop.js";
import { type Outcome, outcome } from "../actions/outcome.js";
import { error, messageOf, Refusal } from "../formats/diagnostic.js";
import { takeLock } from "../workspace/lock.js";
import { packageFile } from "../workspace/package-file.js";
import { landingQueueOf } from "./activities.js";
import { createActivities, heartbeatMilliseconds } from "./create-activities.js";
import { type FleetFlags, fleetDefaults, reachTemporal } from "./reach-temporal.js";

export type WorkerOptions = Omit<WorkshopOptions, "remote"> & FleetFlags & { signal: AbortSignal };

/** Takes a fleet's jobs until the signal fires. Those in hand are then saved, and go to other workers. */
export async function serveFleet(options: WorkerOptions): Promise<Outcome> {
  const { remote, taskQueue, signal, onNotice } = { ...fleetDefaults, ...options };
  const { workshop, slots, diagnostics } = await openWorkshop({ ...options, remote });
  const closers: (() => unknown)[] = [() => workshop.models.close()];
  try {
    // Two workers in one clone would share the copy of a sprint that passes from one to the other.
    const lock = await takeLock(workshop.root, "worker");
    if ("heldBy" in lock) {
      const fix = "give each worker a clone of its own, or this one more --concurrency";
      throw new Refusal(error("worker_running", `process ${lock.heldBy} is already a worker in this clone`, { fix }));
    }
    closers.push(() => lock.release());

    const workers = await reachTemporal(options, async (settings, namespace) => {
      installRuntime(onNotice);
      const connection = await NativeConnection.connect(settings);
      closers.push(() => connection.close());
      // Worker.create checks this too, but only after starting threads that would keep the process alive.
      await connection.workflowService.describeNamespace({ namespace });
      const activities = createActivities(workshop);
      const shared = { connection, namespace, activities, maxHeartbeatThrottleInterval: heartbeatMilliseconds };
      const workflowsPath = packageFile("dist/workflow.js");
      return [
        await Worker.create({ ...shared, taskQueue, workflowsPath, maxConcurrentActivityTaskExecutions: slots }),
        await Worker.create({
          ...shared,
          taskQueue: landingQueueOf(taskQueue),
          maxConcurrentActivityTaskExecutions: 1,
        }),
      ];
    });
    const shutDown = (): void => {
      for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
    };
    const running = workers.map((worker) => worker.run().finally(shutDown));
    onNotice?.(`Waiting for sprints on the queue ${taskQueue}, ${slots} at a time.`);
    if (signal.aborted) shutDown();
    else signal.addEventListener("abort", shutDown);
    const faults = (await Promise.allSettled(running)).flatMap((end) =>
      end.status === "rejected" ? error("worker_failed", messageOf(end.reason)) : [],
    );
    return outcome(faults.length > 0 ? 1 : 0, [...diagnostics, ...faults]);
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

/** It keeps the process alive until a connection has closed or failed, so it is installed only just before one. */
function installRuntime(onNotice: WorkerOptions["onNotice"]): void {
  Runtime.install({
    logger: new DefaultLogger("ERROR", ({ message }) => onNotice?.(message)),
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: "ERROR", other: "ERROR" }), forward: {} },
    },
    shutdownSignals: [],
  });
}
