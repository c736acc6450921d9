import { lackOfRoom } from "../builders/lack-of-room.js";
import type { Budget } from "../config/settings.js";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import type { Verdict } from "../formats/verdict.js";
import type { EventOf } from "../journal/events.js";
import { announceRun, newRunId } from "../journal/find-run.js";
import { runAfter } from "../journal/fold.js";
import { Journal, type Listener, type RunStart } from "../journal/journal.js";
import { resumeCommand } from "../journal/next-command.js";
import type { ModelUsage, RunState } from "../journal/run-state.js";
import { writeRunFolder } from "../journal/write-run-folder.js";
import { accountOf, checkBudget } from "../models/ask-model.js";
import type { Stop } from "../models/model.js";
import type { Models } from "../models/open-models.js";
import type { GateOptions } from "../proof/gates/gate.js";

/** What any run needs from the door that started it. */
export interface RunSetting {
  root: string;
  models: Models;
  gates: GateOptions;
  signal: AbortSignal;
  /** Fires `signal`. */
  halt(): void;
  budget: Budget;
  /** What drafting the spec used. It counts as spent, though the journal begins after it. */
  planningUsage?: ModelUsage[];
  again?: boolean;
  hint?: string;
  /** The command line that would carry the run on. */
  command?: string;
  allowRead?: string[];
  listener?: Listener;
  onActivity?: Journal["onActivity"];
}

export interface RunEnd {
  run: RunState;
  diagnostics: Diagnostic[];
}

/** Opens or resumes a journal around `work`, and leaves it and the run folder telling how that ended. */
export async function conductRun(
  { root, listener, onActivity, budget, planningUsage = [], halt, command }: RunSetting,
  start: RunStart,
  previous: RunState | undefined,
  work: (journal: Journal, diagnostics: Diagnostic[]) => Promise<Verdict | Stop>,
): Promise<RunEnd> {
  const runId = previous?.runId ?? start.runId ?? newRunId(start.subject);
  // Before the journal is open, so that it is never seen open with nobody at work on it.
  announceRun(root, start, runId);
  const journal = previous
    ? new Journal(root, previous, listener)
    : Journal.create(root, { ...start, runId, command }, listener);
  journal.onActivity = onActivity;
  const planning = accountOf(planningUsage).spent;
  for (const measure of ["tokens", "usd", "milliseconds"] as const) journal.run.spent[measure] += planning[measure];
  const diagnostics: Diagnostic[] = [];
  let endWatch: (() => void) | undefined;
  let end: Verdict | Stop | undefined;
  try {
    if (previous) journal.append({ type: "run_resumed", command });
    endWatch = watchClock(journal, budget.minutes, halt);
    end = await work(journal, diagnostics).catch((thrown: unknown) => stopFor(root, thrown));
    if (typeof end !== "string") end = checkBudget(journal.run, { minutes: budget.minutes }) ?? end;
    recordEnd(journal, end, diagnostics);
  } catch (thrown) {
    // On a full disk even the end cannot be recorded. The run is then as after a kill, and resumes as well.
    const stop = stopFor(root, thrown);
    if (typeof end !== "object") end = stop;
    Object.assign(journal.run, { phase: "stopped", verdict: undefined });
  } finally {
    endWatch?.();
    journal.close();
  }
  return {
    run: journal.run,
    diagnostics: typeof end === "string" ? diagnostics : [...diagnostics, explain(end, journal.run)],
  };
}

/** The journal's line goes last, so that a run which has ended has nothing left to do. */
function recordEnd(journal: Journal, end: Verdict | Stop, diagnostics: Diagnostic[]): void {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const problems = errors.length > 0 ? errors.map(({ message, fix }) => ({ message, fix })) : undefined;
  const closing: EventOf<"run_ended" | "run_stopped"> =
    typeof end === "string"
      ? { type: "run_ended", verdict: end, problems }
      : { type: "run_stopped", reason: end.reason };
  writeRunFolder(journal.root, runAfter(journal.run, closing));
  journal.append(closing);
}

function explain({ code, reason, fix }: Stop, run: RunState): Diagnostic {
  return error(code, reason, { fix: [fix, `carry on with: ${resumeCommand(run)}`].filter(Boolean).join("; then ") });
}

/** No model would see a hint on finished work. The command that finished it may be given again, hint and all. */
export function refuseHint(hint: string | undefined, run: RunState | undefined, fix: string): void {
  if (hint === undefined || run?.phase === "open") return;
  if ([...(run?.tasks.values() ?? [])].some(({ end }) => end?.hint === hint)) return;
  throw new Refusal(error("nothing_to_hint", "the work is finished, so no builder would see the hint", { fix }));
}

/** Trouble with the machine stops a run where it is. Any other error is a fault of ours, and goes on up. */
export function stopFor(root: string, thrown: unknown): Stop {
  const full = lackOfRoom(root, thrown);
  if (full) return full;
  const cause = thrown instanceof Refusal && thrown.diagnostics.find(({ severity }) => severity === "error");
  if (cause) return { kind: "stop", code: cause.code, reason: cause.message, fix: cause.fix };
  if (!(thrown instanceof Error && "syscall" in thrown)) throw thrown;
  return { kind: "stop", code: "system_error", reason: thrown.message };
}

/** The most time that a crash can take off the record. */
const beatMilliseconds = 5000;

/** Keeps the time spent in the journal, and calls `halt` when it is up. Returns the function that ends the watch. */
function watchClock(journal: Journal, minutes: number | undefined, halt: () => void): () => void {
  if (minutes === undefined) return () => {};
  let timer: NodeJS.Timeout | undefined;
  function beat(): void {
    try {
      journal.append({ type: "time_passed" });
    } catch {
      // A run whose time cannot be counted must not go on spending it.
      halt();
      return;
    }
    const left = (minutes ?? 0) * 60_000 - journal.run.spent.milliseconds;
    if (checkBudget(journal.run, { minutes })) halt();
    else timer = setTimeout(beat, Math.min(beatMilliseconds, left));
  }
  beat();
  return () => clearTimeout(timer);
}
