import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApplicationFailure, Context } from "@temporalio/activity";
import {
  bundleWorkflowCode,
  DefaultLogger,
  makeTelemetryFilterString,
  NativeConnection,
  Runtime,
  Worker,
} from "@temporalio/worker";
import { type Outcome, outcome } from "../actions/outcome.js";
import { Agent } from "../builders/agent/agent.js";
import { error, messageOf, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { cancelsOthers, type Stop } from "../models/model.js";
import type { Models } from "../models/open-models.js";
import { stopFor } from "../runs/conduct-run.js";
import { cacheFolder } from "../workspace/cache-folder.js";
import { takeLock } from "../workspace/lock.js";
import { packageFile } from "../workspace/package-file.js";
import { writeAtomically } from "../workspace/write-atomically.js";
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

    const ending = new AbortController();
    const over = AbortSignal.any([signal, ending.signal]);
    const { standing, openBuilder } = await reachTemporal(options, async (settings, namespace) => {
      installRuntime(onNotice);
      const connection = await NativeConnection.connect(settings);
      closers.push(() => connection.close());
      // Worker.create checks this too, but only after starting threads that would keep the process alive.
      await connection.workflowService.describeNamespace({ namespace });
      const shared = { connection, namespace, taskQueue, maxHeartbeatThrottleInterval: heartbeatMilliseconds };
      const activitiesFor = activityMaker(setting, over);
      const openFor = (queue: string, atOnce: number, onStop?: (stop: Stop) => void): Promise<Worker> =>
        Worker.create({
          ...shared,
          taskQueue: queue,
          activities: activitiesFor(onStop),
          maxConcurrentActivityTaskExecutions: atOnce,
          // To stop polling is not to end the jobs in hand. Only `over` does that.
          shutdownGraceTime: "7 days",
        });
      return {
        // These need no model, and go on without one.
        standing: [
          await Worker.create({ ...shared, workflowBundle: await bundleWorkflow() }),
          await openFor(landingQueueOf(taskQueue), 1),
        ],
        openBuilder: (onStop: (stop: Stop) => void) => openFor(taskQueue, slots, onStop),
      };
    });

    async function takeBuilds(): Promise<void> {
      while (!over.aborted) {
        const outage = new AbortController();
        const builder = await openBuilder((stop) => isOutage(stop) && outage.abort());
        onNotice?.(`Waiting for sprints on the queue ${taskQueue}, ${slots} at a time.`);
        await runUntil(builder, AbortSignal.any([over, outage.signal]));
        if (over.aborted) return;
        onNotice?.("Taking no sprints until the model server is back.");
        await untilModelsAnswer(setting.models, over);
      }
    }
    const running = [...standing.map((worker) => runUntil(worker, over)), takeBuilds()].map((work) =>
      work.finally(() => ending.abort()),
    );
    const faults = (await Promise.allSettled(running)).flatMap((end) =>
      end.status === "rejected" ? error("worker_failed", messageOf(end.reason)) : [],
    );
    return outcome(faults.length > 0 ? 1 : 0, [...diagnostics, ...faults]);
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

/** Bundling takes seconds, so the result is kept. It holds Temporal's own library, and suits that version alone. */
async function bundleWorkflow(): Promise<{ codePath: string }> {
  const workflowsPath = packageFile("dist/workflow.js");
  const libraries = ["worker", "workflow"].map((name) =>
    createRequire(workflowsPath).resolve(`@temporalio/${name}/package.json`),
  );
  const sources = [workflowsPath, ...libraries].map((file) => readFileSync(file, "utf8"));
  const codePath = path.join(cacheFolder("workflows"), `${hashOf(sources.join())}.js`);
  if (!existsSync(codePath)) {
    const { code } = await bundleWorkflowCode({ workflowsPath, logger: Runtime.instance().logger });
    writeAtomically(codePath, code);
  }
  return { codePath };
}

async function runUntil(worker: Worker, signal: AbortSignal): Promise<void> {
  const shutDown = (): void => void (worker.getState() === "RUNNING" && worker.shutdown());
  const running = worker.run();
  if (signal.aborted) shutDown();
  else signal.addEventListener("abort", shutDown);
  await running;
}

const isOutage = ({ code }: Stop): boolean => code === "server_unreachable" || code === "server_unavailable";

/** Each try waits out the usual back-off, and ends at the model's first word. */
async function untilModelsAnswer({ builder, planner, stronger }: Models, signal: AbortSignal): Promise<void> {
  for (const model of new Set(await Promise.all([builder(), planner(), stronger?.()]))) {
    while (model && !(model instanceof Agent) && !signal.aborted) {
      const heard = new AbortController();
      const answer = await model.ask({
        messages: [{ role: "user", content: "Say ok." }],
        signal: AbortSignal.any([signal, heard.signal]),
        onText: () => heard.abort(),
      });
      if (answer.kind === "reply" || !isOutage(answer)) break;
      await sleep(heartbeatMilliseconds, undefined, { signal }).catch(() => {});
    }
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

function activityMaker(setting: WorkerSetting, over: AbortSignal): (onStop?: (stop: Stop) => void) => Activities {
  const running = new Map<string, { giveWay: AbortController; ended: Promise<unknown> }>();

  /** After a server's restart, a sprint can come back to a worker that is still at it. The earlier attempt gives way. */
  function inTurn(kind: "build" | "land", job: FleetJob, signal: AbortSignal): Promise<JobEnd | Stop> {
    const key = `${job.order} ${job.sprint}`;
    const earlier = running.get(key);
    earlier?.giveWay.abort();
    const giveWay = new AbortController();
    const ended = Promise.resolve(earlier?.ended)
      .then(() => doJob(setting, kind, job, AbortSignal.any([signal, over, giveWay.signal])))
      .catch((thrown: unknown) => stopFor(setting.root, thrown))
      .catch((thrown: unknown): Stop => ({ kind: "stop", code: "internal_error", reason: messageOf(thrown) }))
      .finally(() => {
        if (running.get(key)?.giveWay === giveWay) running.delete(key);
      });
    running.set(key, { giveWay, ended });
    return ended;
  }

  const activity =
    (kind: "build" | "land", onStop?: (stop: Stop) => void) =>
    async (job: FleetJob): Promise<JobEnd> => {
      const { heartbeat, cancellationSignal } = Context.current();
      const beating = setInterval(heartbeat, heartbeatMilliseconds);
      const end = await inTurn(kind, job, cancellationSignal).finally(() => clearInterval(beating));
      if ("stage" in end) return end;
      cancellationSignal.throwIfAborted();
      setting.gates.onNotice?.(`${job.sprint} stopped here: ${end.reason}`);
      onStop?.(end);
      // A reason may quote a file, and a stack names this machine's folders, so the history gets only the code.
      const failure = ApplicationFailure.create({
        type: end.code,
        message: end.code,
        nonRetryable: !cancelsOthers(end),
      });
      throw Object.assign(failure, { stack: "" });
    };
  return (onStop) => ({ buildSprint: activity("build", onStop), landSprint: activity("land") });
}
