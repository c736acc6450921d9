import { setTimeout as sleep } from "node:timers/promises";
import { Agent } from "../builders/agent/agent.js";
import type { Stop } from "../models/model.js";
import type { Models } from "../models/open-models.js";

const pauseMilliseconds = 2000;

export const isOutage = ({ code }: Stop): boolean => code === "server_unreachable" || code === "server_unavailable";

/** Each try waits out the usual back-off, and ends at the model's first word. */
export async function untilModelsAnswer({ builder, planner, stronger }: Models, signal: AbortSignal): Promise<void> {
  for (const model of new Set(await Promise.all([builder(), planner(), stronger?.()]))) {
    while (model && !(model instanceof Agent) && !signal.aborted) {
      const heard = new AbortController();
      const answer = await model.ask({
        messages: [{ role: "user", content: "Say ok." }],
        signal: AbortSignal.any([signal, heard.signal]),
        onText: () => heard.abort(),
      });
      if (answer.kind === "reply" || !isOutage(answer)) break;
      await sleep(pauseMilliseconds, undefined, { signal }).catch(() => {});
    }
  }
}
