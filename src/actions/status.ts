import { error, Refusal } from "../formats/diagnostic.js";
import { isDone, type Verdict } from "../formats/verdict.js";
import { type Announcement, isNamedBy, listAnnounced, type RunSubject } from "../journal/find-run.js";
import { readLastVerdict } from "../journal/last-verdict.js";
import { readRuns } from "../journal/read-journal.js";
import type { RunState } from "../journal/run-state.js";
import { listFeatures } from "../missions/find-feature.js";
import {
  checkFreshness,
  type DriftStatus,
  driftStatus,
  type Freshness,
  type VerdictStatus,
  verdictStatus,
} from "../report/freshness.js";
import { overviewOf, type RunOverview, statusOfStep } from "../report/run-overview.js";
import { shellWord } from "../report/summarise-run.js";
import { clarificationGate } from "../sprints/clarification-gate.js";
import { listSpecs, type SpecFile, sourceOf } from "../sprints/find-spec.js";
import { findForeignSpec, listForeignSpecs } from "../sprints/foreign-specs.js";
import { findProject } from "../workspace/find-project.js";
import type { FeatureStatus } from "./feature-status.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface StatusOptions extends ActionOptions {
  /** Only this feature, spec, plan or run. */
  id?: string;
}

export interface SpecStatus {
  specId: string;
  title: string;
  /** As its file has it. */
  status: string;
  /** The one word for it: how its run stands, until that has passed, or else its status. */
  shown: string;
  file: string;
  next?: string;
}

export interface RunStatus extends RunOverview {
  runId: string;
  kind: "plan" | "spec";
  /** The id of its plan or spec. */
  subject: string;
  verdict?: Verdict;
  updatedAt: string;
  /** Of a plan's steps, or a spec's sprints. */
  progress: { done: number; total: number };
  tasks: { taskId: string; title: string; verdict?: Verdict; reason?: string }[];
}

export interface StatusOutcome extends Outcome {
  specs: SpecStatus[];
  features: FeatureStatus[];
  /** Those of spec-kit, OpenSpec and Kiro, where they lie. */
  otherSpecs: { name: string; tool: string; folder: string; specId?: string; next: string }[];
  /** What `drift` last found. Absent when no proof is recorded. */
  drift?: DriftStatus;
  /** Runs that have no journal yet, since their first gates are running. */
  starting: Omit<Announcement, "runId">[];
  /** Newest first. */
  runs: RunStatus[];
  /** What `verify` last said. */
  lastVerdict?: VerdictStatus;
}

/** What is where, and what to type next. It only reads. */
export async function status({ id, ...options }: StatusOptions = {}): Promise<StatusOutcome> {
  const root = findProject(options);
  // Before the journals, so that a run which opens its own meanwhile is not missed.
  const announced = listAnnounced(root).filter(
    ({ runId, subject, file }) => runId === undefined && (id === undefined || id === subject || id === file),
  );
  const [found, journals] = [listSpecs(root), readRuns(root)];
  const specs = found.specs.filter(({ spec, file }) => id === undefined || id === spec.specId || id === file);
  const runs = journals.runs.filter((run) => id === undefined || isNamedBy(run, id)).reverse();
  const last = id === undefined ? readLastVerdict(root) : { diagnostics: [] };
  const diagnostics = [...found.diagnostics, ...journals.diagnostics, ...last.diagnostics];
  const folders = listFeatures(root, diagnostics).filter(({ name }) => id === undefined || id === name);
  const features =
    folders.length === 0 ? [] : await (await import("./feature-status.js")).featureStatuses(root, folders, diagnostics);
  const made = new Map(found.specs.map((specFile) => [sourceOf(specFile), specFile.spec.specId]));
  const otherSpecs = (
    id === undefined ? listForeignSpecs(root) : [findForeignSpec(root, id, options.cwd) ?? []].flat()
  ).map(({ name, tool, folder }) => ({
    ...{ name, tool, folder, specId: made.get(folder) },
    next: `specproof verify --spec ${shellWord(folder)}`,
  }));
  if (id !== undefined && specs.length + announced.length + runs.length + features.length + otherSpecs.length === 0) {
    throw new Refusal(
      diagnostics,
      error("not_found", `there is no feature, spec or run ${id}`, { fix: "list them all with: specproof status" }),
    );
  }
  const latest = new Set(new Map(journals.runs.map((run) => [subjectOf(run), run])).values());
  const freshness = await checkFreshness(
    root,
    runs.filter((run) => latest.has(run)),
    found.specs,
  );
  const standings = runs.map((run) => [subjectOf(run), runStatus(root, run, freshness.get(run.runId))] as const);
  const starting = announced.filter(
    (one) => !standings.some(([subject, { state }]) => state === "running" && subject === subjectOf(one)),
  );
  const busy = new Set(starting.map(subjectOf));
  const statuses = standings.map(([subject, run]) => (busy.has(subject) ? { ...run, next: undefined } : run));
  return {
    ...outcome(0, diagnostics),
    specs: specs.map((specFile) => {
      const isOurs = ({ kind, subject }: Omit<RunSubject, "file">) =>
        kind === "spec" && subject === specFile.spec.specId;
      return specStatus(specFile, starting.some(isOurs), statuses.find(isOurs));
    }),
    features,
    otherSpecs,
    drift: id === undefined ? await driftStatus(root) : undefined,
    starting,
    runs: statuses,
    lastVerdict: last.record && (await verdictStatus(root, last.record)),
  };
}

/** A file says `in-progress` from a run's start until a run passes, whatever became of the runs between. */
function specStatus(specFile: SpecFile, isStarting: boolean, latest: RunStatus | undefined): SpecStatus {
  const { specId, title, status } = specFile.spec;
  const atWork = isStarting ? "starting" : latest?.state === "running" ? latest.shown : undefined;
  const fellShort = latest && latest.state !== "undone" && !isDone(latest.verdict);
  const shown = atWork ?? (fellShort && (status === "in-progress" || status === "completed") ? latest.shown : status);
  const settled = atWork || status === "completed" || status === "abandoned";
  const next = settled
    ? undefined
    : `specproof ${clarificationGate(specFile).length > 0 ? "answer" : "run"} ${shellWord(specId)}`;
  return { specId, title, status, shown, file: specFile.file, next };
}

function runStatus(root: string, run: RunState, freshness: Freshness | undefined): RunStatus {
  const { runId, kind, subject, verdict, updatedAt } = run;
  const tasks = [...run.tasks.values()];
  const overview = overviewOf(root, run, freshness);
  const parts =
    kind === "spec"
      ? tasks.map(({ end }) => isDone(end?.verdict))
      : tasks.flatMap((task) =>
          [...task.steps.values()].map((step) => statusOfStep(run, overview.state, task, step) === "completed"),
        );
  return {
    runId,
    kind,
    subject,
    ...overview,
    verdict,
    updatedAt,
    progress: { done: parts.filter(Boolean).length, total: parts.length },
    tasks: tasks.map(({ id, title, end }) => ({ taskId: id, title, verdict: end?.verdict, reason: end?.reason })),
  };
}

function subjectOf({ kind, subject, file }: RunSubject): string {
  return JSON.stringify([kind, subject, kind === "plan" && file]);
}
