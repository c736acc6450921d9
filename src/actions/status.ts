import { error, Refusal } from "../formats/diagnostic.js";
import { isDone, type Verdict } from "../formats/verdict.js";
import { isNamedBy } from "../journal/find-run.js";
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
import { overviewOf, type RunOverview } from "../report/run-overview.js";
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
  status: string;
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
  /** Newest first. */
  runs: RunStatus[];
  /** What `verify` last said. */
  lastVerdict?: VerdictStatus;
}

/** What is where, and what to type next. It only reads. */
export async function status({ id, ...options }: StatusOptions = {}): Promise<StatusOutcome> {
  const root = findProject(options);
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
  if (id !== undefined && specs.length + runs.length + features.length + otherSpecs.length === 0) {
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
  return {
    ...outcome(0, diagnostics),
    specs: specs.map(specStatus),
    features,
    otherSpecs,
    drift: id === undefined ? await driftStatus(root) : undefined,
    runs: runs.map((run) => runStatus(root, run, freshness.get(run.runId))),
    lastVerdict: last.record && (await verdictStatus(root, last.record)),
  };
}

function specStatus(specFile: SpecFile): SpecStatus {
  const { specId, title, status } = specFile.spec;
  const settled = status === "completed" || status === "abandoned";
  const next = settled
    ? undefined
    : `specproof ${clarificationGate(specFile).length > 0 ? "answer" : "run"} ${shellWord(specId)}`;
  return { specId, title, status, file: specFile.file, next };
}

function runStatus(root: string, run: RunState, freshness: Freshness | undefined): RunStatus {
  const { runId, kind, subject, verdict, updatedAt } = run;
  const tasks = [...run.tasks.values()];
  const parts =
    kind === "spec"
      ? tasks.map(({ end }) => isDone(end?.verdict))
      : tasks.flatMap(({ steps }) => [...steps.values()].map((step) => step.status === "completed"));
  return {
    runId,
    kind,
    subject,
    ...overviewOf(root, run, freshness),
    verdict,
    updatedAt,
    progress: { done: parts.filter(Boolean).length, total: parts.length },
    tasks: tasks.map(({ id, title, end }) => ({ taskId: id, title, verdict: end?.verdict, reason: end?.reason })),
  };
}

function subjectOf({ kind, subject, file }: RunState): string {
  return JSON.stringify([kind, subject, kind === "plan" && file]);
}
