import type { Errand } from "./read-agent-command.js";

/** One prompt to a fresh process of an agent. */
export interface Turn {
  argv: string[];
  errand: Errand;
  folder: string;
  prompt: string;
  signal: AbortSignal;
}

export interface TurnEnd {
  /** Its final message. */
  text: string;
  /** Why it stopped short, such as a limit of its own. */
  cutShort?: string;
  /** What it said as it failed: a wrong flag, no login, a spent quota. */
  crash?: string;
}

/** Of an agent's output, only the end is kept. */
export const keptCharacters = 1_000_000;
