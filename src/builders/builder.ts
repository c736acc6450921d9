import type { Budget } from "../config/settings.js";
import type { ProcessResult } from "../environment/sandbox/sandbox.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import type { PlannedWork } from "../formats/sprint/planned-work.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Claim } from "../journal/events.js";
import type { Journal } from "../journal/journal.js";
import type { Stop } from "../models/model.js";
import type { Models } from "../models/open-models.js";
import type { GateOptions } from "../proof/gates/gate.js";
import type { Judgement, Remark } from "../proof/judgement.js";

/** What one of a builder's commands did to the files. */
export interface Effects {
  changed: string[];
  /** Written by the tests, and no part of the work. */
  leftOut: string[];
}

/** Whoever writes a sprint's code. It carries on from wherever the journal is, and lands nothing. */
export interface Builder {
  build(job: Job): Promise<BuildEnd>;
}

export interface Job {
  sprint: Sprint;
  spec: Spec;
  planned?: PlannedWork;
  copy: SprintCopy;
  /** Formats the copy's files as they are now, and has the verifier judge them. It runs nothing twice. */
  judge(claim: Claim, remarks?: Remark[]): Promise<Judgement>;
  /** The project's test gate. */
  tests: { testCommand?: string; runner?: string };
  /** Old tests that the user lets the builder change. `judge` adds them to every claim. */
  testsChanged: Claim["testsChanged"];
  /** The project's latest commit subjects, for a claim's summary to follow. */
  subjects?: string[];
  hint?: string;
  /** Secret files that a plan may read. */
  allowRead?: string[];
  models: Models;
  /** Plans and reports are kept under its root, which on a worker is not the project's. */
  journal: Journal;
  budget: Budget;
  gates: GateOptions;
  signal: AbortSignal;
}

/** Where a sprint is built: a checkout of the commit `start`, with the work so far. */
export interface SprintCopy {
  /** The user's project, whose repository holds the objects. */
  root: string;
  folder: string;
  start: string;
  /** Adds what tests need to run there, such as dependencies. */
  furnish(): Promise<void>;
  /** Runs a command in the sprint's environment, which opens at the first. What it starts lives until the sprint ends. */
  exec(script: string): Promise<ProcessResult & Effects>;
  /** The tree of the files as they are, whatever the builder has done with the copy's own git. */
  snapshot(): Promise<string>;
}

export type BuildEnd =
  /** The last claim that `judge` heard holds. */
  | { kind: "done"; judgement: Judgement }
  | { kind: "failed"; reason: string }
  /** The builder says that the sprint cannot be done as it is written. */
  | { kind: "gave_up"; reason: string }
  | Stop;
