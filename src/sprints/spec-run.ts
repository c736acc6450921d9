import type { BuilderWish } from "../config/settings.js";
import type { Plan } from "../formats/plan/plan-schema.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import type { PlannedWork } from "../formats/sprint/planned-work.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Journal } from "../journal/journal.js";
import type { Stop } from "../models/model.js";
import type { RunEnd, RunSetting } from "../runs/conduct-run.js";
import type { SpecFile } from "./find-spec.js";
import type { Landing } from "./landed-sprints.js";
import type { SpecBranch } from "./spec-branch.js";

export interface SpecSetting extends RunSetting {
  wish: BuilderWish;
  /** Old tests that a person lets the builder change, besides those that it declares. */
  testsChanged?: Plan["tests_changed"];
  /** Files that a person lets a sprint change although it follows other people's text, or `all`. */
  allowChange?: string[];
  /** Asks a person, where there is one. */
  confirm?(question: string): Promise<boolean>;
  /** Builds the sprints in place of this process. */
  fleet?: Fleet;
}

/** What building or landing any sprint of a spec needs. */
export interface SpecRun extends Omit<SpecSetting, "halt"> {
  spec: Spec;
  planned?: PlannedWork;
  /** Plans and reports are kept under its root, which on a worker is not the project's. */
  journal: Journal;
  /** The project's test gate, for the planner. */
  tests: { testCommand?: string; runner?: string };
  /** What had landed before this process began. A sprint that is built despite being here was reopened. */
  landed: ReadonlyMap<string, Landing>;
  /** The user's commit under the branch's unapplied sprints. A worker does not know it. */
  usersBase?: string;
}

/** Other machines, as a run sees them. */
export interface Fleet {
  /** The run that they have is to be stopped, not followed. */
  cancel?: boolean;
  /** Follows the run that they already have of this spec, if there is one. */
  rejoin(setting: SpecSetting, specFile: SpecFile): Promise<RunEnd | undefined>;
  /** Refuses what they could not take. The function that it gives hands the sprints over, and follows them. */
  prepare(
    root: string,
    specId: string,
    branch: SpecBranch,
    open: Sprint[],
  ): Promise<(run: SpecRun, all: Sprint[]) => Promise<Stop | undefined>>;
}
