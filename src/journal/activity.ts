/** What a run is doing between two lines of its journal. It is told to whoever watches, and never stored. */
export type Activity =
  /** A piece of a reply, reasoning included. */
  | { kind: "text"; task: string; step: number; text: string }
  /** A stage begins: of a sprint's proof, or with no task, of what comes before the sprints. */
  | { kind: "stage"; task?: string; stage: string }
  /** A gate starts. It has no task when it runs on the base, or for a plan on its own. */
  | { kind: "gate"; task?: string; command: string };
