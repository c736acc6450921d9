import type { Spec } from "../../../formats/spec/spec-schema.js";
import type { Sprint } from "../../../formats/sprint/sprint.js";
import type { MappedFile } from "./map-repository.js";

/** What is known about a sprint and its repository before the planner is asked. */
export interface Planning {
  folder: string;
  spec: Spec;
  sprint: Sprint;
  /** The sprint in words: what the map is ranked by, and what the planner is asked to do. */
  task: string;
  /** By path, those nearest to the task first. */
  files: Map<string, MappedFile>;
  /** Test files that this sprint added when it landed before. They are written afresh. */
  earlierTests: string[];
  /** AGENTS.md, or the project file that it links to. */
  agentsFile?: string;
  runner?: string;
  testCommand?: string;
  /** The window that the planner's request and the plan's LOAD files are sized for. */
  contextTokens: number;
  /** A small model writes the steps. Its tests go in a new file and hold their criteria's ids, which it cannot miss. */
  smallBuilder?: boolean;
}

/** A result, or what the planner must put right. */
export type Checked<Value> = { value: Value } | { problems: string[] };
