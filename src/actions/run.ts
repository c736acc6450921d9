import { openRoles } from "../builders/agent/agent.js";
import { lackOfRoom } from "../builders/lack-of-room.js";
import { loadSettings } from "../config/load-settings.js";
import type { SettingFlags } from "../config/settings.js";
import { permitModel } from "../environment/consent.js";
import { type Diagnostic, error, Refusal } from "../formats/diagnostic.js";
import type { JournalEntry } from "../journal/events.js";
import type { Activity, Listener } from "../journal/journal.js";
import { planningUsageOf } from "../missions/build/build-record.js";
import type { OwnModel } from "../models/own-model.js";
import { requirePrice } from "../models/prices.js";
import type { Spending } from "../report/list-costs.js";
import { type RunSummary, shellWord, summariseRun } from "../report/summarise-run.js";
import { withRunners } from "../runners/index.js";
import { runLonePlan } from "../runs/run-lone-plan.js";
import { finishRevision } from "../sprints/revisions.js";
import type { Fleet } from "../sprints/spec-run.js";
import { unlandedFolders } from "../sprints/unlanded-work.js";
import { findProject } from "../workspace/find-project.js";
import { findRunnable } from "./find-runnable.js";
import type { OwnProof } from "./outcome.js";
import { type ActionOptions, exitCodeOf, type Outcome, outcome } from "./outcome.js";

export interface RunOptions extends ActionOptions, SettingFlags, OwnProof {
  /** Plays every role for which no separate planner or stronger model is named. */
  ownModel?: OwnModel;
  /** A plan's file, or a spec's file or id. */
  target: string;
  /** Start over instead of resuming. */
  again?: boolean;
  /** Advice for the model, shown with each request from now on. */
  hint?: string;
  /** Existing tests, by name or file, that the builder may change. */
  testsChanged?: string[];
  /** Manifests, settings and old tests that a sprint may change although it follows quoted text, or `all`. */
  allowChange?: string[];
  /** The command line that resumes this, for messages. */
  command?: string;
  /** Asks a person whether to run with no sandbox, or to land what `allowChange` lacks. Without it, the answer is no. */
  confirm?(question: string): Promise<boolean>;
  /** Concerns fail the run. */
  strict?: boolean;
  /** Stops the run so that it can be resumed. */
  signal?: AbortSignal;
  /** Called with each line of the journal, as it is written. */
  onEvent?(entry: JournalEntry): void;
  /** @internal The same with the fold of all lines so far, whose shape is no promise to programs. */
  listener?: Listener;
  /** @internal Set by the door to Temporal. */
  fleet?: Fleet;
  /** Called with what the journal leaves out: replies as they stream, and gates as they start. */
  onActivity?(activity: Activity): void;
  onNotice?(message: string): void;
  onDownload?(progress: { name: string; received: number; total: number | undefined }): void;
}

export type RunOutcome = Outcome & RunSummary & Spending;

/** Runs a PlanSpec or a bridge plan, or resumes it. */
export function run(options: RunOptions): Promise<RunOutcome> {
  return withRunners(options.ownRunners, () => carryOut(options));
}

async function carryOut(options: RunOptions): Promise<RunOutcome> {
  const { ownChecks, again, hint, onNotice } = options;
  const halting = new AbortController();
  const signal = AbortSignal.any([halting.signal, options.signal ?? []].flat());
  const halt = (): void => halting.abort();
  finishRevision(findProject(options));
  const runnable = await findRunnable(options.target, options);
  if (options.fleet && "plan" in runnable) {
    const fix = "leave out --temporal: a plan writes in place, on this machine";
    throw new Refusal(error("bad_usage", "a fleet runs a spec's sprints, and this is a plan", { fix }));
  }
  const { root } = runnable;
  const { settings, diagnostics } = loadSettings(root, options);
  const permissions = await permitModel(settings.permissions, options.confirm);
  // A fleet's prices are its workers' own, so a money budget needs none here.
  if (!options.fleet) await requirePrice(settings);
  const models = openRoles(root, settings, { ...options, signal });
  if (options.fleet && settings.budget.usd !== undefined)
    onNotice?.("--max-usd counts only what is spent by workers whose model is in the catalogue or has a --price.");
  const onGate = (command: string): void => options.onActivity?.({ kind: "gate", command });
  const gates = { ...permissions, signal, onNotice, onGate, ownChecks, deep: settings.deep };
  const listener: Listener = (entry, state) => {
    options.listener?.(entry, state);
    options.onEvent?.(entry);
  };
  const planningUsage =
    "plan" in runnable ? [] : planningUsageOf(root, { kind: "spec", subject: runnable.specFile.spec.specId });
  const setting = {
    root,
    models,
    gates,
    signal,
    halt,
    budget: settings.budget,
    planningUsage,
    wish: settings.wish,
    again,
    hint,
    command: options.command,
    allowRead: permissions.allowRead,
    testsChanged: options.testsChanged?.map((test) => ({ test, reason: "declared with --tests-changed" })),
    allowChange: options.allowChange,
    confirm: options.confirm,
    listener,
    fleet: options.fleet,
    onActivity: options.onActivity,
  };
  try {
    const end =
      "plan" in runnable
        ? await runLonePlan(setting, runnable.plan, runnable.file)
        : await (await import("../sprints/run-spec.js")).runSpec(setting, runnable.specFile);
    const summary = end.run
      ? summariseRun(end.run, await unlandedFolders(root, end.run))
      : waitingSummary("specFile" in runnable ? runnable.specFile.spec.specId : options.target);
    const all = [...runnable.diagnostics, ...diagnostics, ...end.diagnostics];
    if (all.some(({ code }) => code === "approval_needed")) summary.verdict = "BLOCKED";
    return { ...outcome(exitCodeOf(summary.verdict, options.strict), all), ...summary, planningUsage };
  } catch (thrown) {
    const full = lackOfRoom(root, thrown);
    throw full ? new Refusal(error(full.code, full.reason, { fix: full.fix })) : thrown;
  } finally {
    await models.close();
  }
}

/** The outcome of a command that stopped, or waits for a person, before it came to its run. */
export function beforeRun(exitCode: 1 | 3, diagnostics: Diagnostic[], next: string): RunOutcome {
  const summary = { runId: null, tasks: [], stopped: exitCode === 1, usage: [], planningUsage: [], next };
  return { ...outcome(exitCode, diagnostics), verdict: exitCode === 3 ? "BLOCKED" : "FAIL", ...summary };
}

function waitingSummary(specId: string): RunSummary {
  return {
    runId: null,
    verdict: "BLOCKED",
    tasks: [],
    stopped: false,
    usage: [],
    next: `specproof answer ${shellWord(specId)}`,
  };
}
