// This file also runs inside a Temporal workflow, so it may reach nothing but the scheduler and its crew.

import pLimit from "p-limit";
import type { Stop } from "../models/model.js";
import { drive } from "../schedule/drive.js";
import { createSchedule, type JobOutcome } from "../schedule/schedule.js";

/** `outdated` is a proven change that no longer holds on the branch, which only a new landing can cause. */
export type SprintStage = "proven" | "outdated" | "completed" | "failed";

/** Whoever builds and lands sprints: this process, or a fleet. */
export interface Crew {
  slots: number;
  build(id: string): Promise<SprintStage | Stop>;
  land(id: string): Promise<SprintStage | Stop>;
  /** The sprint cannot start, since one that it needs did not land. */
  block(id: string): void;
  /** Nothing more will start. The crew decides what becomes of work in flight. */
  halt(stop: Stop): void;
}

/** Builds sprints side by side and lands them one at a time. Returns why the run has to stop, if it does. */
export async function conductSprints(
  open: readonly { id: string; dependsOn: readonly string[] }[],
  crew: Crew,
): Promise<Stop | undefined> {
  const oneAtATime = pLimit(1);
  let stop: Stop | undefined;

  async function start(id: string): Promise<JobOutcome> {
    let stage = await crew.build(id);
    while (stage === "proven" || stage === "outdated") {
      stage = stage === "proven" ? await oneAtATime(() => crew.land(id)) : await crew.build(id);
    }
    if (typeof stage === "string") return stage;
    stop ??= stage;
    crew.halt(stage);
    return "halted";
  }

  const ids = new Set(open.map(({ id }) => id));
  const jobs = open.map(({ id, dependsOn }) => ({ id, needs: dependsOn.filter((need) => ids.has(need)) }));
  await drive(createSchedule(jobs, "listed"), { slots: crew.slots, start, drop: (id) => crew.block(id) });
  return stop;
}
