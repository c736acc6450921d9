import * as z from "zod/mini";
import { gateNames, oldCodeResults, verdicts } from "../formats/verdict.js";

/** Stands in every line. Readers keep opening each earlier version. */
export const journalVersion = 1;

/** The planner's attempts are filed under this step id, which no plan can use. */
export const plannerStep = 0;

/** The attempts of an earlier builder of the sprint are filed under this one, since step ids are each builder's own. */
export const formerBuilderStep = -1;

/** The type of a step whose attempts are the turns of one conversation. The prompt of each is only what it adds. */
export const conversationType = "conversation";

/** The type of a step whose attempts are a coding agent's turns, each a session of its own. */
export const agentType = "agent";

const blob = z.string().check(z.regex(/^[0-9a-f]{64}$/));
export const objectId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const taskId = z.string().check(z.regex(/^[^./\\][^/\\]*$/));
const verdict = z.enum(verdicts);
const role = z.enum(["builder", "planner", "stronger"]);
const inTask = { task: taskId };
const inStep = { task: taskId, step: z.number() };

export const usageSchema = z.object({
  promptTokens: z.number(),
  completionTokens: z.number(),
  cachedTokens: z.optional(z.number()),
  cacheWriteTokens: z.optional(z.number()),
  estimated: z.optional(z.boolean()),
});

const taskOutline = z.object({
  id: taskId,
  title: z.string(),
  dependsOn: z.array(z.string()),
  criteria: z.array(z.object({ id: z.string(), text: z.string() })),
});

const stepOutline = z.object({
  id: z.number(),
  type: z.string(),
  description: z.string(),
  dependsOn: z.array(z.number()),
  file: z.optional(z.string()),
  /** Covers all that the step is asked, and the hashes of the steps that it depends on. */
  hash: z.string(),
});

const write = z.object({
  file: z.string(),
  /** Absent for a new file. */
  before: z.optional(z.object({ blob, mode: z.number() })),
  after: blob,
  /** The folders that the write creates, outermost first. */
  folders: z.array(z.string()),
});

const toolCall = z.object({
  id: z.string(),
  name: z.string(),
  input: blob,
  /** Only in older journals, whose replies have no `original`. */
  reasoning: z.optional(blob),
  signature: z.optional(z.string()),
});

const builderName = z.enum(["tools", "plan", "agent"]);

/** What a builder says of its work. Only the verifier can make any of it true. */
export const claimSchema = z.object({
  /** One line, for the commit's subject. */
  summary: z.optional(z.string()),
  testsChanged: z.array(z.object({ test: z.string(), reason: z.string() })),
  criteriaTests: z.optional(z.array(z.object({ criterion: z.string(), tests: z.array(z.string()) }))),
});

/** What the planner adds to a plan that has run and failed: a step for each file, and old tests that are stale. */
const amendment = z.object({
  steps: z.array(z.object({ file: z.string(), description: z.string(), prompt: z.string() })),
  testsChanged: claimSchema.shape.testsChanged,
  summary: claimSchema.shape.summary,
});

/** A sprint's work was carried onto another commit, which gave `tree`. It had begun on `since`. */
const move = z.object({
  since: objectId,
  tree: objectId,
  /** Of the commits that it now lies on, and the first of the files that they changed. */
  subjects: z.array(z.string()),
  files: z.array(z.string()),
  conflicts: z.array(z.string()),
  /** Those that were in conflict, and are to be written anew. */
  lockfiles: z.array(z.string()),
  /** The work is that of a commit which was made for other inputs, and it changed these files. */
  revised: z.optional(z.array(z.string())),
});

/** A commit that was taken off a spec's branch, to be put back. With a task, it was that sprint's latest. */
const waiting = z.object({
  commit: objectId,
  task: z.optional(taskId),
  inputHash: z.optional(z.string()),
  claim: z.optional(claimSchema),
});

const trial = z.object({
  test: z.string(),
  file: z.optional(z.string()),
  before: z.optional(z.enum(oldCodeResults)),
  after: z.enum(["passed", "failed", "skipped"]),
  views: z.optional(z.object({ before: z.optional(blob), after: z.optional(blob) })),
});

const judgement = z.object({
  verdict,
  checks: z.array(
    z.object({
      name: z.string(),
      status: z.enum(["PASS", "WARN", "FAIL"]),
      evidence: z.string(),
      byBuilder: z.optional(z.boolean()),
    }),
  ),
  criteria: z.array(
    z.object({
      id: z.string(),
      source: z.optional(z.string()),
      text: z.string(),
      state: z.enum(["proven", "held", "failed", "untested"]),
      tests: z.array(z.string()),
      trials: z.optional(z.array(trial)),
      metEarlier: z.optional(z.boolean()),
      evidence: z.string(),
    }),
  ),
  gates: z.array(
    z.object({
      name: z.enum(gateNames),
      command: z.string(),
      passed: z.boolean(),
      milliseconds: z.number(),
      tests: z.optional(z.object({ passed: z.number(), failed: z.number(), skipped: z.number() })),
    }),
  ),
  testsChanged: z.optional(z.array(z.object({ test: z.string(), reason: z.string() }))),
  proving: z.optional(z.array(z.string())),
  deep: z.optional(
    z.object({
      unexecuted: z.array(z.object({ file: z.string(), lines: z.array(z.number()) })),
      survivors: z.array(z.object({ file: z.string(), line: z.number(), says: z.string() })),
      killed: z.number(),
      leftOut: z.optional(z.string()),
    }),
  ),
  tree: z.optional(objectId),
});

function event<Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

const buildEventSchema = () =>
  z.discriminatedUnion("type", [
    event("run_started", {
      kind: z.enum(["plan", "spec"]),
      subject: z.string(),
      title: z.string(),
      file: z.string(),
      branch: z.optional(z.string()),
      /** The command line that carries the run on. It is only ever shown. */
      command: z.optional(z.string()),
    }),
    event("run_resumed", { command: z.optional(z.string()) }),
    event("tasks_listed", { tasks: z.array(taskOutline) }),
    /** A sprint starts, or moves, onto a commit. Unless its work is `carried` there, its files are yet to be written. */
    event("task_started", {
      ...inTask,
      start: z.optional(objectId),
      inputHash: z.optional(z.string()),
      carried: z.boolean(),
      moved: z.optional(move),
    }),
    /** With `forRun`, the reason holds for every sprint of the run. */
    event("builder_chosen", { ...inTask, builder: builderName, reason: z.string(), forRun: z.optional(z.boolean()) }),
    event("task_planned", { ...inTask, steps: z.array(stepOutline) }),
    /** Unfinished steps, and repairs, get fresh attempts. A conversation starts over, unless its work was proven and is only `outdated`. */
    event("attempts_renewed", { ...inTask, outdated: z.optional(z.boolean()) }),
    /** The prompt is its blobs, joined by blank lines. */
    event("attempt_started", { ...inStep, model: z.string(), prompt: z.array(blob) }),
    /** With `accepted`, the step needs no model again. `over` is the blob of the text that it replaces, or "", and is `formatted` if that was its own. */
    event("attempt_ended", {
      ...inStep,
      model: z.string(),
      role,
      server: z.optional(z.string()),
      /** Only for a model with a price. */
      usd: z.optional(z.number()),
      reply: blob,
      /** The tools that the reply called. */
      calls: z.optional(z.array(toolCall)),
      /** The reply as its provider gave it, in JSON. */
      original: z.optional(blob),
      usage: usageSchema,
      milliseconds: z.number(),
      problem: z.optional(z.string()),
      accepted: z.optional(
        z.object({
          output: blob,
          over: z.string(),
          formatted: z.optional(z.boolean()),
          bySmallModel: z.optional(z.boolean()),
        }),
      ),
      /** Asked for a repair, the step said that the fault lies in another file. That is a question for the planner. */
      elsewhere: z.optional(z.string()),
      /** How many more candidates this attempt may draw. Those requests are no attempts of their own. */
      spare: z.optional(z.number()),
    }),
    event("builder_told", { ...inStep, role: z.enum(["system", "user"]), text: blob }),
    /** `refused` and `weak` are a `finish` that was sent back. The headline is the call in a few words. */
    event("tool_answered", {
      ...inStep,
      call: z.object({ id: z.string(), name: z.string() }),
      headline: z.string(),
      outcome: z.enum(["ok", "error", "refused", "weak"]),
      /** Of a command. Null when it was killed, or ran out of time. */
      exitCode: z.optional(z.nullable(z.number())),
      result: blob,
      picture: z.optional(blob),
    }),
    event("work_claimed", { ...inTask, claim: claimSchema }),
    event("write_announced", { ...inStep, write }),
    event("step_ended", {
      ...inStep,
      status: z.enum(["completed", "failed", "skipped", "not_run"]),
      reason: z.optional(z.string()),
    }),
    /** One event for a whole round, so that a crash cannot split it. */
    event("repair_started", {
      ...inTask,
      by: z.enum(["builder", "planner"]),
      steps: z.array(z.object({ id: z.number(), reason: z.string() })),
    }),
    /** Only earlier releases wrote this. They drew another candidate, or had `chosen` one to write `over` the file. */
    event("candidate_weighed", { ...inStep, chosen: z.optional(z.object({ output: blob, over: z.string() })) }),
    /** Repairs lead nowhere, so the planner is to say where the fault lies. */
    event("repair_stalled", { ...inTask, question: z.string() }),
    /** Settles any open question, even if it adds nothing. */
    event("plan_amended", { ...inTask, amendment }),
    event("task_judged", { ...inTask, judgement }),
    event("rollback_started", { ...inTask, reason: z.string() }),
    event("writes_reverted", { ...inTask, restored: z.optional(z.array(z.string())) }),
    event("task_ended", {
      ...inTask,
      verdict,
      modified: z.array(z.string()),
      deleted: z.array(z.string()),
      commit: z.optional(objectId),
      reason: z.optional(z.string()),
      /** Its builder said that it cannot be done. Any other BLOCKED task waits for another. */
      gaveUp: z.optional(z.boolean()),
      /** The advice that the task had. */
      hint: z.optional(z.string()),
    }),
    /** The last reply of a step turned out to be of no use. */
    event("reply_refused", { task: z.string(), step: z.number(), problem: z.string() }),
    /** Written every few seconds under a time budget. */
    event("time_passed", {}),
    event("run_stopped", { reason: z.string(), fix: z.optional(z.string()) }),
    /** `problems` are why it fell short, as the terminal told them. */
    event("run_ended", {
      verdict,
      problems: z.optional(z.array(z.object({ message: z.string(), fix: z.optional(z.string()) }))),
    }),
    event("run_undone", {}),
    /** The branch goes back `onto` a commit. `verdict` is the run's until then; the user's history has what is `squashed`. */
    event("branch_cut", {
      from: objectId,
      onto: objectId,
      waiting: z.array(waiting),
      squashed: z.array(objectId),
      verdict: z.optional(verdict),
    }),
    /** A commit that is no sprint's waits no longer. */
    event("commit_carried", { commit: objectId, tip: objectId }),
    /** The branch is as it was before the last replay. */
    event("cut_undone", {}),
  ]);

/** Built when the first journal is read. */
export const eventSchema = z.lazy(buildEventSchema);

export type JournalEvent = z.infer<typeof eventSchema>;
/** An event as it is stored: with the format's version and its time. */
export type JournalEntry = JournalEvent & { v: number; at: string };
export type EventOf<Type extends JournalEvent["type"]> = Extract<JournalEvent, { type: Type }>;

export type TaskOutline = z.infer<typeof taskOutline>;
export type StepOutline = z.infer<typeof stepOutline>;
export type Amendment = z.infer<typeof amendment>;
export type Move = z.infer<typeof move>;
export type Waiting = z.infer<typeof waiting>;
export type Write = z.infer<typeof write>;
export type RecordedCall = z.infer<typeof toolCall>;
export type RecordedUsage = z.infer<typeof usageSchema>;
export type RecordedJudgement = z.infer<typeof judgement>;
export type AskedRole = z.infer<typeof role>;
export type BuilderName = z.infer<typeof builderName>;
export type Claim = z.infer<typeof claimSchema>;
