import { ApplicationFailure, Context } from "@temporalio/activity";
import { stopFor } from "../engine/conduct-run.js";
import { messageOf } from "../formats/diagnostic.js";
import { cancelsOthers, type Stop } from "../models/model.js";
import { doJob, type Workshop } from "../specs/fleet/do-job.js";
import type { Job, JobEnd } from "../specs/fleet/ticket.js";
import type { Activities } from "./activities.js";

export const heartbeatMilliseconds = 2000;

export function createActivities(workshop: Workshop): Activities {
  const running = new Map<string, { giveWay: AbortController; ended: Promise<unknown> }>();

  /** After a server's restart, a sprint can come back to a worker that is still at it. The earlier attempt gives way. */
  function inTurn(kind: "build" | "land", job: Job, signal: AbortSignal): Promise<JobEnd | Stop> {
    const key = `${job.order} ${job.sprint}`;
    const earlier = running.get(key);
    earlier?.giveWay.abort();
    const giveWay = new AbortController();
    const ended = Promise.resolve(earlier?.ended)
      .then(() => doJob(workshop, kind, job, AbortSignal.any([signal, giveWay.signal])))
      .catch((thrown: unknown) => stopFor(workshop.root, thrown))
      .catch((thrown: unknown): Stop => ({ kind: "stop", code: "internal_error", reason: messageOf(thrown) }))
      .finally(() => {
        if (running.get(key)?.giveWay === giveWay) running.delete(key);
      });
    running.set(key, { giveWay, ended });
    return ended;
  }

  const activity =
    (kind: "build" | "land") =>
    async (job: Job): Promise<JobEnd> => {
      const { heartbeat, cancellationSignal } = Context.current();
      const beating = setInterval(heartbeat, heartbeatMilliseconds);
      const end = await inTurn(kind, job, cancellationSignal).finally(() => clearInterval(beating));
      if ("stage" in end) return end;
      cancellationSignal.throwIfAborted();
      workshop.gates.onNotice?.(`${job.sprint} stopped here: ${end.reason}`);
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
