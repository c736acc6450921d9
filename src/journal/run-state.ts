import type { Verdict } from "../formats/verdict.js";
import type {
  Amendment,
  AskedRole,
  BuilderName,
  Claim,
  EventOf,
  Move,
  RecordedCall,
  RecordedJudgement,
  RecordedUsage,
  StepOutline,
  TaskOutline,
  Waiting,
  Write,
} from "./events.js";
import { agentType, conversationType } from "./events.js";
import { troubleOf } from "./tell-person.js";

/** What a journal says, once folded. */
export interface RunState extends Omit<EventOf<"run_started">, "type"> {
  runId: string;
  startedAt: string;
  updatedAt: string;
  /** `open` is running or killed; only the run's lock tells which. */
  phase: "open" | "stopped" | "ended" | "undone";
  verdict?: Verdict;
  stopReason?: string;
  /** What has to be done before it can carry on. */
  stopFix?: string;
  problems?: EventOf<"run_ended">["problems"];
  tasks: Map<string, TaskState>;
  /** Every answered request of the run, whatever became of its step. */
  attempts: Attempt[];
  /** The time is that of processes at work, without the pauses between them. */
  spent: { tokens: number; usd: number; milliseconds: number };
  /** The commits that a replay has yet to put back. One is `asked` once a model has answered for its sprint. */
  waiting?: (Waiting & { asked?: boolean })[];
  squashed?: string[];
  /** The replays that `undo` can take back, the latest last. */
  cuts?: Cut[];
}

/** A run as it was before a replay, when its branch ended in `from`. */
export interface Cut extends Pick<RunState, "tasks" | "verdict" | "squashed"> {
  from: string;
  /** Where the replay has put the branch, other than by a sprint's landing. */
  tips: string[];
}

export interface TaskState extends TaskOutline {
  startedAt?: string;
  start?: string;
  inputHash?: string;
  /** The last move of its work. It is `seen` once a model has answered since. */
  moved?: Move & { seen?: boolean };
  builder?: { name: BuilderName; reason: string; forRun?: boolean };
  steps: Map<number, StepState>;
  /** In order, since the last rollback. The last one may not have happened. */
  writes: Write[];
  /** The files that a rollback put back, until the task starts again. */
  restored?: string[];
  testsRewritten: boolean;
  /** The steps that the last repair went to. */
  repaired?: number[];
  /** What the planner has yet to answer about a failure. */
  question?: string;
  /** How many questions were settled since attempts were last renewed. */
  questionsSettled?: number;
  amendments?: Amendment[];
  /** It had failed and is being run again, and no model has been asked since. */
  retried?: boolean;
  /** These very steps once ended done. Whatever the gates say later is about other people's edits. */
  hasCompleted?: boolean;
  /** Why the task failed, from the start of its rollback until its end. */
  rollingBack?: string;
  /** The run has ended since the task did, so running again is a person's retry and no mere recovery. */
  endReported?: boolean;
  /** The last that a builder with tools made, or the one that landed. */
  claim?: Claim;
  judgement?: RecordedJudgement;
  end?: Omit<EventOf<"task_ended">, "type" | "task"> & { at: string };
}

export interface StepState extends StepOutline {
  /** `accepted` has its output, and has yet to write it. */
  status: "pending" | "accepted" | "completed" | "failed" | "skipped" | "not_run";
  /** Since they were last renewed. A request that was never answered is none. */
  attempts: number;
  output?: string;
  bySmallModel?: boolean;
  /** The texts of its file that the output may replace: what it first saw, and what each repair saw. */
  replaces: string[];
  /** The last text of its file that was not the step's own output, or "" for no file. */
  found?: string;
  /** Why it was sent back each time, since its attempts were last renewed. */
  repairs: string[];
  /** The candidates that its last attempt may still draw. */
  spare?: number;
  refusal?: { reply: string; problem: string };
  repair?: { by: "builder" | "planner"; reason: string };
  reason?: string;
  /** The request in flight. */
  asking?: { at: string; model: string; prompt: string[] };
  /** Its conversation, if it is one. */
  said: Said[];
  /** How much had been said when its attempts were last renewed. */
  renewedAt?: number;
  /** The write of a call that has no result yet. */
  openWrite?: Write;
}

export type Said =
  | Pick<EventOf<"builder_told">, "role" | "text">
  | { role: "assistant"; attempt: Attempt }
  | ({ role: "tool" } & ToolAnswer);

export interface ToolAnswer extends Omit<EventOf<"tool_answered">, "type" | "task" | "step"> {
  /** Why the proof sent a `finish` back. */
  objections?: string;
}

export interface Attempt {
  task: string;
  step: number;
  model: string;
  role: AskedRole;
  server?: string;
  usd?: number;
  endedAt: string;
  milliseconds: number;
  prompt: string[];
  reply: string;
  /** Its step `takesTurns`. */
  isTurn?: boolean;
  calls?: RecordedCall[];
  original?: string;
  /** What came of its calls. */
  answers?: ToolAnswer[];
  usage: RecordedUsage;
  /** Why its reply could not be used. */
  problem?: string;
  /** Why the proof turned down what it wrote. */
  sentBack?: string;
}

export function taskOf(run: RunState, id: string): TaskState {
  const task = run.tasks.get(id);
  if (!task) throw new Error(`the journal lists no task ${id}`);
  return task;
}

export const waitingOf = ({ waiting }: RunState, id: string) => waiting?.find(({ task }) => task === id);

/** Recovery from a crash gives a failed task no fresh attempts. A person's retry does, and so does new advice. */
export function staysFailed({ end, endReported }: TaskState, hint: string | undefined): boolean {
  return end?.verdict === "FAIL" && !endReported && (hint === undefined || hint === end.hint);
}

/** Such a step is its sprint's only one, and its requests are turns rather than attempts. */
export const takesTurns = ({ type }: Pick<StepOutline, "type">): boolean =>
  type === conversationType || type === agentType;

export function stepOf(task: TaskState, id: number): StepState {
  const step = task.steps.get(id);
  if (!step) throw new Error(`the journal lists no step ${id} in ${task.id}`);
  return step;
}

/** A call and what came of it, in a few words. */
export function describeAnswer(answer: ToolAnswer): string {
  const trouble = troubleOf(answer);
  return trouble ? `${answer.headline} (${trouble})` : answer.headline;
}

export interface ModelUsage {
  model: string;
  requests: number;
  promptTokens: number;
  completionTokens: number;
  cachedTokens: number;
  milliseconds: number;
  /** Only for a model with a price. */
  usd?: number;
  /** True when a server gave no counts for some request. */
  estimated: boolean;
}

export function sumUsage(attempts: readonly Pick<Attempt, "model" | "usage" | "milliseconds" | "usd">[]): ModelUsage[] {
  const sums = new Map<string, ModelUsage>();
  for (const { model, usage, milliseconds, usd } of attempts) {
    const sum = sums.get(model);
    sums.set(model, {
      model,
      requests: (sum?.requests ?? 0) + 1,
      promptTokens: (sum?.promptTokens ?? 0) + usage.promptTokens,
      completionTokens: (sum?.completionTokens ?? 0) + usage.completionTokens,
      cachedTokens: (sum?.cachedTokens ?? 0) + (usage.cachedTokens ?? 0),
      milliseconds: (sum?.milliseconds ?? 0) + Math.round(milliseconds),
      usd: usd === undefined ? sum?.usd : (sum?.usd ?? 0) + usd,
      estimated: Boolean(sum?.estimated || usage.estimated),
    });
  }
  return [...sums.values()];
}
