import { ApplicationFailure, Context } from "@temporalio/activity";
import { DefaultLogger, makeTelemetryFilterString, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { type Outcome, outcome } from "../actions/outcome.js";
import { error, messageOf, Refusal } from "../formats/diagnostic.js";
import { cancelsOthers, type Stop } from "../models/model.js";
import { stopFor } from "../runs/conduct-run.js";
import { takeLock } from "../workspace/lock.js";
import { packageFile } from "../workspace/package-file.js";
import { doJob, type WorkerSetting } from "./do-job.js";
import { type OpenWorkerOptions, openWorker } from "./open-worker.js";
import { type FleetFlags, fleetDefaults, reachTemporal } from "./reach-temporal.js";
import { type Activities, type FleetJob, type JobEnd, landingQueueOf } from "./ticket.js";

export type WorkerOptions = Omit<OpenWorkerOptions, "remote"> & FleetFlags & { signal: AbortSignal };

/** Takes a fleet's jobs until the signal fires. Those in hand are then saved, and go to other workers. */
export async function serveFleet(options: WorkerOptions): Promise<Outcome> {
  const { remote, taskQueue, signal, onNotice } = { ...fleetDefaults, ...options };
  const { setting, slots, diagnostics } = await openWorker({ ...options, remote });
  const closers: (() => unknown)[] = [() => setting.models.close()];
  try {
    // Two workers in one clone would share the copy of a sprint that passes from one to the other.
    const lock = await takeLock(setting.root, "worker");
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
      const activities = createActivities(setting);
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

const heartbeatMilliseconds = 2000;

function createActivities(setting: WorkerSetting): Activities {
  const running = new Map<string, { giveWay: AbortController; ended: Promise<unknown> }>();

  /** After a server's restart, a sprint can come back to a worker that is still at it. The earlier attempt gives way. */
  function inTurn(kind: "build" | "land", job: FleetJob, signal: AbortSignal): Promise<JobEnd | Stop> {
    const key = `${job.order} ${job.sprint}`;
    const earlier = running.get(key);
    earlier?.giveWay.abort();
    const giveWay = new AbortController();
    const ended = Promise.resolve(earlier?.ended)
      .then(() => doJob(setting, kind, job, AbortSignal.any([signal, giveWay.signal])))
      .catch((thrown: unknown) => stopFor(setting.root, thrown))
      .catch((thrown: unknown): Stop => ({ kind: "stop", code: "internal_error", reason: messageOf(thrown) }))
      .finally(() => {
        if (running.get(key)?.giveWay === giveWay) running.delete(key);
      });
    running.set(key, { giveWay, ended });
    return ended;
  }

  const activity =
    (kind: "build" | "land") =>
    async (job: FleetJob): Promise<JobEnd> => {
      const { heartbeat, cancellationSignal } = Context.current();
      const beating = setInterval(heartbeat, heartbeatMilliseconds);
      const end = await inTurn(kind, job, cancellationSignal).finally(() => clearInterval(beating));
      if ("stage" in end) return end;
      cancellationSignal.throwIfAborted();
      setting.gates.onNotice?.(`${job.sprint} stopped here: ${end.reason}`);
      // A reason may quote a file, and a stack names this machine's folders, so the history gets only the code.
      const failure = ApplicationFailure.create({
        type: end.code,
        message: end.code,
        nonRetryable: !cancelsOthers(end),
      });
      throw Object.assign(failure, { stack: "" });
    };
  return { buildSprint: activity("build"), landSprint: activity("land") };
}
