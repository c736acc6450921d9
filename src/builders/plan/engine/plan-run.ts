import type { Budget } from "../../../config/settings.js";
import type { Plan } from "../../../formats/plan/plan-schema.js";
import type { Amendment } from "../../../journal/events.js";
import type { Journal } from "../../../journal/journal.js";
import type { Models } from "../../../models/open-models.js";
import type { GateOptions } from "../../../proof/gates/gate.js";
import type { Judge, Judgement } from "../../../proof/judgement.js";

/** What a sprint adds to each request of its plan. */
interface Briefing {
  criteria: { id: string; text: string }[];
  answers: { question: string; answer: string }[];
  feedback?: string[];
}

/** One plan being carried out in one folder: the project itself, or a sprint's copy. */
export interface PlanRun {
  plan: Plan;
  folder: string;
  taskId: string;
  journal: Journal;
  models: Pick<Models, "builder" | "planner" | "stronger">;
  budget?: Budget;
  signal: AbortSignal;
  gates: GateOptions;
  judge: Judge;
  sprint?: Briefing;
  /** A person's advice for the attempts to come. It reopens no finished step. */
  hint?: string;
  /** Whether a failure may be put to the planner. The run then ends with the task's `question` open, for its caller to settle. */
  mayAskPlanner?(): Promise<boolean>;
  /** Steps that a failure calls for with no need to ask. The run then ends, for its caller to run the amended plan. */
  amendmentFor?(judgement: Judgement): Amendment | undefined;
}
