import type { BuilderWish } from "../config/settings.js";
import type { RunSetting } from "../engine/conduct-run.js";
import type { Plan } from "../formats/plan/plan-schema.js";
import type { Spec } from "../formats/spec/spec-schema.js";
import type { Journal } from "../journal/journal.js";
import type { Fleet } from "./fleet/ticket.js";
import type { Landing } from "./landed-sprints.js";

export interface SpecSetting extends RunSetting {
  wish: BuilderWish;
  /** Old tests that a person lets the builder change, besides those that it declares. */
  testsChanged?: Plan["tests_changed"];
  /** Builds the sprints in place of this process. */
  fleet?: Fleet;
}

/** What building or landing any sprint of a spec needs. */
export interface SpecRun extends Omit<SpecSetting, "halt"> {
  spec: Spec;
  /** Plans and reports are kept under its root, which on a worker is not the project's. */
  journal: Journal;
  /** The project's test gate, for the planner. */
  tests: { testCommand?: string; runner?: string };
  /** What had landed before this process began. A sprint that is built despite being here was reopened. */
  landed: ReadonlyMap<string, Landing>;
}
