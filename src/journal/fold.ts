import { isDone } from "../formats/verdict.js";
import {
  conversationType,
  type EventOf,
  formerBuilderStep,
  type JournalEntry,
  journalVersion,
  plannerStep,
  type StepOutline,
  type TaskOutline,
} from "./events.js";
import {
  type Attempt,
  type RunState,
  type StepState,
  stepOf,
  type TaskState,
  takesTurns,
  taskOf,
  waitingOf,
} from "./run-state.js";
import { objectionsOf } from "./tell-person.js";

export function beginRun(
  runId: string,
  at: string,
  { kind, subject, title, file, branch, command }: Omit<EventOf<"run_started">, "type">,
): RunState {
  return {
    runId,
    kind,
    subject,
    title,
    file,
    branch,
    command,
    startedAt: at,
    updatedAt: at,
    phase: "open",
    tasks: new Map(),
    attempts: [],
    spent: { tokens: 0, usd: 0, milliseconds: 0 },
  };
}

/** Folds one more entry into `run`, in place. */
export function foldEntry(run: RunState, entry: JournalEntry): void {
  if (run.phase === "open" && entry.type !== "run_resumed" && entry.type !== "run_started") {
    run.spent.milliseconds += Math.max(0, Date.parse(entry.at) - Date.parse(run.updatedAt));
  }
  // A fleet's lines arrive a sprint at a time, and so out of order.
  if (entry.at > run.updatedAt || !("task" in entry)) run.updatedAt = entry.at;
  switch (entry.type) {
    case "time_passed":
      return;
    case "run_started":
    case "run_resumed":
      Object.assign(run, {
        phase: "open",
        verdict: undefined,
        stopReason: undefined,
        stopFix: undefined,
        problems: undefined,
        command: entry.command,
      });
      return;
    case "run_stopped":
      Object.assign(run, { phase: "stopped", stopReason: entry.reason, stopFix: entry.fix });
      return;
    case "run_ended":
      Object.assign(run, { phase: "ended", verdict: entry.verdict, problems: entry.problems });
      for (const task of run.tasks.values()) task.endReported = true;
      return;
    case "run_undone":
      run.phase = "undone";
      return;
    case "branch_cut":
      cutBranch(run, entry);
      return;
    case "commit_carried":
      run.waiting = run.waiting?.filter(({ commit }) => commit !== entry.commit);
      run.cuts?.at(-1)?.tips.push(entry.tip);
      return;
    case "cut_undone":
      undoCut(run);
      return;
    case "tasks_listed":
      run.tasks = new Map(
        entry.tasks.map((outline) => {
          const known = run.tasks.get(outline.id) ?? { steps: new Map(), writes: [], testsRewritten: false };
          // A judgement of other words proves nothing of these.
          const isReworded = "criteria" in known && wordingOf(known) !== wordingOf(outline);
          return [outline.id, { ...known, ...outline, ...(isReworded && { judgement: undefined }) }];
        }),
      );
      return;
    default:
      foldTaskEntry(run, taskOf(run, entry.task), entry);
  }
}

function cutBranch(run: RunState, { from, onto, waiting, squashed, verdict }: EventOf<"branch_cut">): void {
  // Half a replay is nothing to go back to.
  if (!run.waiting?.length) {
    const before = { from, verdict, tips: [], squashed: run.squashed, tasks: structuredClone(run.tasks) };
    run.cuts = [...(run.cuts ?? []), before];
  }
  run.cuts?.at(-1)?.tips.push(onto);
  const earlier = new Map(run.waiting?.map((one) => [one.commit, one]));
  Object.assign(run, { squashed, waiting: waiting.map((one) => earlier.get(one.commit) ?? { ...one }) });
  for (const { commit, task: id = "" } of waiting) {
    const task = run.tasks.get(id);
    if (task && !earlier.has(commit)) Object.assign(task, { end: undefined, moved: undefined });
  }
}

/** A sprint that has landed neither before the replay nor since keeps the work that it has now. */
function undoCut(run: RunState): void {
  const cut = run.cuts?.pop();
  if (!cut) return;
  const { tasks, verdict, squashed } = cut;
  for (const [id, now] of run.tasks)
    if (!now.end?.commit && tasks.has(id) && !tasks.get(id)?.end?.commit) tasks.set(id, now);
  const phase = verdict ? "ended" : "stopped";
  const stopReason = verdict ? undefined : "a replay was undone";
  Object.assign(run, { phase, stopReason, stopFix: undefined, verdict, problems: undefined, waiting: [], squashed });
  // A run that began with the replay knows nothing else of its sprints.
  if (tasks.size > 0) run.tasks = tasks;
  else for (const task of run.tasks.values()) Object.assign(task, { end: undefined, judgement: undefined });
}

const wordingOf = ({ criteria }: TaskOutline): string => JSON.stringify(criteria.map(({ id, text }) => [id, text]));

/** The run as it will be once `closing` is folded in, so that its files can be written first. */
export function runAfter(run: RunState, closing: EventOf<"run_ended" | "run_stopped" | "run_undone">): RunState {
  const tasks = new Map([...run.tasks].map(([id, task]) => [id, { ...task }]));
  const copy = { ...run, tasks, spent: { ...run.spent } };
  foldEntry(copy, { v: journalVersion, at: new Date().toISOString(), ...closing });
  return copy;
}

function foldTaskEntry(run: RunState, task: TaskState, entry: Extract<JournalEntry, { task: string }>): void {
  switch (entry.type) {
    case "task_started":
      if (entry.inputHash !== task.inputHash) forgetSteps(task);
      if (!entry.carried) forgetWrites(task);
      if (entry.moved) task.moved = { ...entry.moved };
      task.startedAt ??= entry.at;
      Object.assign(task, { start: entry.start, inputHash: entry.inputHash, end: undefined, restored: undefined });
      return;
    case "builder_chosen":
      if (task.builder) {
        forgetSteps(task);
        for (const attempt of run.attempts) if (attempt.task === task.id) attempt.step = formerBuilderStep;
      }
      task.builder = { name: entry.builder, reason: entry.reason, forRun: entry.forRun };
      return;
    case "task_planned":
      task.hasCompleted &&= entry.steps.every(({ id, hash }) => task.steps.get(id)?.hash === hash);
      task.steps = new Map(entry.steps.map((outline) => [outline.id, keptOrNew(task.steps.get(outline.id), outline)]));
      return;
    case "attempts_renewed":
      for (const step of task.steps.values()) renew(step, entry.outdated);
      task.retried = task.end?.verdict === "FAIL";
      Object.assign(task, { end: undefined, question: undefined, questionsSettled: 0, testsRewritten: false });
      return;
    case "attempt_started":
      task.retried = false;
      // With no question open, the planner is writing a new plan.
      if (entry.step === plannerStep && task.question === undefined) task.amendments = [];
      stepAsked(task, entry.step).asking = { at: entry.at, model: entry.model, prompt: entry.prompt };
      return;
    case "attempt_ended": {
      const { type, v, at, accepted, elsewhere, spare, ...attempt } = entry;
      const step = stepAsked(task, entry.step);
      const recorded = { ...attempt, isTurn: takesTurns(step), endedAt: at, prompt: step.asking?.prompt ?? [] };
      run.attempts.push(recorded);
      if (task.moved) task.moved.seen = true;
      Object.assign(waitingOf(run, task.id) ?? {}, { asked: true });
      if (step.type === conversationType) step.said.push({ role: "assistant", attempt: recorded });
      run.spent.tokens += entry.usage.promptTokens + entry.usage.completionTokens;
      run.spent.usd += entry.usd ?? 0;
      endAttempt(step, entry);
      if (elsewhere !== undefined) referToPlanner(task, step, elsewhere);
      return;
    }
    case "reply_refused": {
      const attempt = lastAttempt(run, task, entry.step);
      if (attempt) attempt.problem ??= entry.problem;
      return;
    }
    case "builder_told":
      stepOf(task, entry.step).said.push({ role: entry.role, text: entry.text });
      return;
    case "tool_answered":
      addAnswer(task, entry);
      return;
    case "work_claimed":
      task.claim = entry.claim;
      return;
    case "write_announced": {
      task.writes.push(entry.write);
      const step = task.steps.get(entry.step);
      if (step?.type === conversationType) step.openWrite = entry.write;
      return;
    }
    case "step_ended":
      Object.assign(stepOf(task, entry.step), { status: entry.status, reason: entry.reason, asking: undefined });
      if (entry.status === "completed") stepOf(task, entry.step).repair = undefined;
      if (entry.status === "failed") sendBack(lastAttempt(run, task, entry.step), entry.reason);
      return;
    case "repair_started":
      task.repaired = entry.steps.map(({ id }) => id);
      if (entry.by === "planner") {
        task.testsRewritten = true;
        for (const step of task.steps.values()) forgetAttempts(step);
      }
      for (const { id, reason } of entry.steps) {
        const step = stepOf(task, id);
        sendBack(lastAttempt(run, task, id), (task.judgement && objectionsOf(task.judgement)) || reason);
        Object.assign(step, {
          status: "pending",
          repair: { by: entry.by, reason },
          repairs: [...step.repairs, reason],
        });
      }
      return;
    case "candidate_weighed":
      weighCandidate(stepOf(task, entry.step), entry);
      return;
    case "repair_stalled":
      task.question = entry.question;
      return;
    case "plan_amended":
      task.amendments = [...(task.amendments ?? []), entry.amendment];
      if (task.question !== undefined) task.questionsSettled = (task.questionsSettled ?? 0) + 1;
      task.question = undefined;
      return;
    case "task_judged":
      task.judgement = entry.judgement;
      if (isDone(entry.judgement.verdict)) task.question = undefined;
      return;
    case "rollback_started":
      task.rollingBack = entry.reason;
      return;
    case "writes_reverted":
      task.restored = entry.restored;
      forgetWrites(task);
      return;
    case "task_ended": {
      const { type, v, task: _, ...end } = entry;
      task.hasCompleted ||= isDone(end.verdict);
      if (end.commit) run.waiting &&= run.waiting.filter((one) => one.task !== task.id);
      // No repair follows the last attempt, so only the end tells that it was turned down.
      if (end.verdict === "FAIL" && task.judgement?.verdict === "FAIL")
        for (const step of stepsAtFault(run, task)) sendBack(lastAttempt(run, task, step), end.reason);
      Object.assign(task, { end, endReported: false, rollingBack: undefined });
      return;
    }
    default:
      entry satisfies never;
  }
}

function lastAttempt({ attempts }: RunState, { id }: TaskState, step: number): Attempt | undefined {
  return attempts.findLast((attempt) => attempt.task === id && attempt.step === step);
}

/** The only step that wrote anything, or else those of the last repair. A plan that once passed was broken by others. */
function stepsAtFault({ kind }: RunState, { steps, repaired = [], hasCompleted }: TaskState): number[] {
  if (kind === "plan" && hasCompleted) return [];
  const writers = [...steps.values()].filter((step) => step.file !== undefined || takesTurns(step));
  return writers.length === 1 ? writers.map(({ id }) => id) : repaired;
}

function sendBack(attempt: Attempt | undefined, reason: string | undefined): void {
  if (attempt && attempt.problem === undefined) attempt.sentBack ??= reason;
}

function keptOrNew(known: StepState | undefined, outline: StepOutline): StepState {
  if (known?.hash === outline.hash) return Object.assign(known, outline);
  return { ...outline, status: "pending", attempts: 0, replaces: [], repairs: [], said: [] };
}

/** The planner is listed as a step from its first request until the plan is known. */
function stepAsked(task: TaskState, id: number): StepState {
  if (id === plannerStep && !task.steps.has(id)) {
    task.steps.set(
      id,
      keptOrNew(undefined, { id, type: "planning", description: "Plan the sprint", dependsOn: [], hash: "" }),
    );
  }
  return stepOf(task, id);
}

function endAttempt(step: StepState, { reply, problem, accepted, spare }: EventOf<"attempt_ended">): void {
  const isRetry = step.repair || step.spare;
  if (!step.spare) step.attempts++;
  step.spare = spare;
  step.asking = undefined;
  step.refusal = problem === undefined ? undefined : { reply, problem };
  if (!accepted) return;
  step.replaces = [...(isRetry ? step.replaces : []), accepted.over];
  // What it wrote before somebody's edit must never be put back over that edit.
  if (accepted.over !== step.output && !accepted.formatted) step.found = accepted.over;
  Object.assign(step, {
    status: "accepted",
    output: accepted.output,
    bySmallModel: accepted.bySmallModel,
    repair: undefined,
  });
}

/** A further candidate was no attempt. A comparison that never ended is dropped: the file is judged as it is. */
function weighCandidate(step: StepState, { chosen }: EventOf<"candidate_weighed">): void {
  Object.assign(step, { refusal: undefined, spare: chosen ? 0 : 1 });
  if (chosen && chosen.output !== step.output)
    Object.assign(step, { status: "accepted", output: chosen.output, replaces: [...step.replaces, chosen.over] });
}

function forgetAttempts(step: StepState): void {
  Object.assign(step, { attempts: 0, repairs: [], spare: 0 });
}

function addAnswer(task: TaskState, entry: EventOf<"tool_answered">): void {
  const { call, headline, outcome, exitCode, result, picture } = entry;
  const step = stepOf(task, entry.step);
  const judged = outcome === "refused" || outcome === "weak" ? task.judgement : undefined;
  const objections = judged && objectionsOf(judged, outcome === "weak" ? "WARN" : "FAIL");
  const answer = { call, headline, outcome, exitCode, result, picture, objections };
  const reply = step.said.findLast((said) => said.role === "assistant");
  if (reply) reply.attempt.answers = [...(reply.attempt.answers ?? []), answer];
  step.said.push({ role: "tool", ...answer });
  step.openWrite = undefined;
}

/** The step's earlier output stands. */
function referToPlanner(task: TaskState, step: StepState, answer: string): void {
  const asked = [step.repair?.reason, `Asked to mend this in ${step.file}, its writer answered: ${answer}`];
  task.question = [task.question, ...asked].filter(Boolean).join("\n\n");
  Object.assign(step, { status: "completed", repair: undefined });
}

function forgetSteps(task: TaskState): void {
  Object.assign(task, { steps: new Map(), testsRewritten: false });
  Object.assign(task, { amendments: [], question: undefined, questionsSettled: 0 });
}

function renew(step: StepState, keepsSaid = false): void {
  if (step.type === conversationType) {
    const said = keepsSaid ? step.said : [];
    Object.assign(step, { status: "pending", said, renewedAt: said.length, openWrite: undefined });
  }
  forgetAttempts(step);
  if (step.status === "completed" || step.status === "accepted") return;
  Object.assign(step, { status: "pending", refusal: undefined, reason: undefined });
}

/** The files are as they were before the task, but its outputs are still known and need not be asked for again. */
function forgetWrites(task: TaskState): void {
  Object.assign(task, { writes: [], claim: undefined, question: undefined, moved: undefined });
  for (const step of task.steps.values()) {
    if (step.type === conversationType) renew(step);
    if (step.file === undefined || step.output === undefined) continue;
    if (step.status === "completed" || step.repair) Object.assign(step, { status: "accepted", repair: undefined });
  }
}
