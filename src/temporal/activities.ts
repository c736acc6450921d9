import type { Job, JobEnd } from "../specs/fleet/ticket.js";

export interface Activities {
  buildSprint(job: Job): Promise<JobEnd>;
  landSprint(job: Job): Promise<JobEnd>;
}

/** Landings have a queue of their own, so that none waits behind a build that has yet to start. */
export const landingQueueOf = (taskQueue: string): string => `${taskQueue}-landing`;
