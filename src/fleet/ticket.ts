// All that Temporal is told, and so all that its histories hold: ids, hashes, codes and counts.
// Running workflows read these shapes, so a field may be added but never changed.
import type { SprintStage } from "../sprints/conduct-sprints.js";

export interface Spent {
  tokens: number;
  usd: number;
}

export interface Ticket {
  specId: string;
  /** The commit that holds the order. */
  order: string;
  sprints: { id: string; dependsOn: string[] }[];
  /** By the run, before this order. */
  spent: Spent;
  /** What is left of a time budget. */
  milliseconds?: number;
}

export interface FleetJob {
  specId: string;
  order: string;
  sprint: string;
  /** By the run, except what this sprint has spent under this order. */
  spent: Spent;
}

export interface JobEnd {
  stage: SprintStage;
  /** By this sprint, under this order. */
  spent: Spent;
}

export interface FleetEnd {
  blocked: string[];
  /** The reason is in the sprint's state, if a worker could put it there. */
  stop?: { code: string; sprint?: string };
}

/** What carries a ticket out. */
export interface Dispatcher {
  /** Safe to repeat: a ticket is carried out once. */
  start(ticket: Ticket): Promise<void>;
  /** Undefined while it runs. */
  endOf(ticket: Ticket): Promise<FleetEnd | undefined>;
  cancel(ticket: Ticket): Promise<void>;
}

export interface FleetAddress {
  dispatcher: Dispatcher;
  /** The name or address of the git remote that the workers use too. */
  remote: string;
  /** Stop the run that the fleet has, instead of following it. */
  cancel?: boolean;
}

export interface Activities {
  buildSprint(job: FleetJob): Promise<JobEnd>;
  landSprint(job: FleetJob): Promise<JobEnd>;
}

/** Landings have a queue of their own, so that none waits behind a build that has yet to start. */
export const landingQueueOf = (taskQueue: string): string => `${taskQueue}-landing`;
