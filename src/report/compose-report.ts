import { count, longDuration } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import { unquoted } from "../formats/quoted-text.js";
import type { Feature, Spec } from "../formats/spec/spec-schema.js";
import type { CriterionResult, TestTrial } from "../formats/verdict.js";
import { runCommand } from "../journal/next-command.js";
import type { RunState } from "../journal/run-state.js";
import type { Judgement } from "../proof/judgement.js";
import { listGraphs, listTurns, tabulateAttempts, tabulateCost } from "./describe-effort.js";
import type { PictureFinder } from "./find-picture.js";
import { concernsOf, type Judged, listConcerns, unproven } from "./list-concerns.js";
import {
  type Cell,
  type FileDiff,
  markOf,
  type ReportDocument,
  type ReportSection,
  type Row,
} from "./report-document.js";
import type { BranchCommit, BranchView } from "./view-branch.js";
import type { RunView, TaskView } from "./view-run.js";
import { afterWords, beforeWords, captionViews, caveatOf, trialInView, viewVerdict } from "./view-verdict.js";

interface Material {
  /** Every run of its spec, or the one of a plan. */
  runs: readonly RunState[];
  branch?: BranchView;
  spec?: Spec;
  diffs: FileDiff[];
  findPicture: PictureFinder;
}

/** All that a report says, in the order that a reviewer needs it. */
export function composeReport(view: RunView, { runs, branch, spec, diffs, findPicture }: Material): ReportDocument {
  const run = { ...withoutFlags(view), tasks: view.tasks.map((task) => (branch ? asOnBranch(task, branch) : task)) };
  const feedback = listFeedback(spec, run.tasks, branch);
  const unmet = feedback.filter(({ mark }) => mark?.tone === "warn").length;
  const concerns = listConcerns(run, branch?.commits);
  for (const { id, subject } of branch?.waiting ?? [])
    concerns.push({
      mark: markOf("WARN"),
      text: `${id.slice(0, 7)} ${subject}`,
      note: "It is off the branch until a run replays it.",
    });
  if (unmet > 0)
    concerns.push({ mark: markOf("WARN"), note: `The branch lacks ${count(unmet, "piece")} of feedback.` });
  const facts = {
    [run.kind === "spec" ? "Spec" : "Plan"]: run.file,
    Branch: run.branch,
    Run: run.runId,
    Next: run.next,
  };
  const shown = (run.shown === "nothing to do" && run.verdict) || run.shown;
  // The run passed, but the branch is no longer all that it judged, or all that is asked.
  const isInDoubt =
    run.kind === "spec" &&
    (unmet > 0 ||
      run.tasks.some(({ status }) => status !== "PASS") ||
      branch?.commits.some(({ judgement }) => !judgement));
  const rolledBack = diffs.some(({ note }) => note === "rolled back") ? " Its files were rolled back." : "";
  return {
    title: plainLine(run.title, 200),
    verdict: markOf(shown === "PASS" && isInDoubt ? "DONE_WITH_CONCERNS" : shown),
    summary: summarise(run, branch?.commits) + rolledBack,
    facts: Object.entries(facts).flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : [])),
    sections: [
      { kind: "list", title: "Concerns", items: concerns, lead: leadOfConcerns(run, concerns) },
      ...(branch ? describeBranch(branch) : []),
      { kind: "list", title: "Feedback", items: feedback },
      tabulateProof(run, spec?.features ?? []),
      listPages(run, findPicture),
      listChanges(run, diffs),
      tabulateGates(run),
      { kind: "graphs", title: "Steps", items: listGraphs(run) },
      listTurns(run),
      tabulateAttempts(run),
      tabulateCost(run, runs),
    ],
  };
}

/** A report is for other people, who are not to see how the user typed the command. */
function withoutFlags(view: RunView): RunView {
  const { command, next, problems } = view;
  const bare = (text?: string) => (command ? text?.split(command).join(runCommand(view)) : text);
  return { ...view, next: bare(next), problems: problems.map(({ message, fix }) => ({ message, fix: bare(fix) })) };
}

/** A sprint that the journal has as landed is what its commit on the branch is, whichever run proved that. */
function asOnBranch(task: TaskView, { landings, waiting }: BranchView): TaskView {
  // Until it fails or lands anew, a sprint that is being replaced has only its old commit's judgement.
  const landing = landings.get(task.id);
  const hadLanded = landing || waiting.some(({ sprint }) => sprint === task.id);
  const hasFailed = task.checks.some(({ status }) => status === "FAIL");
  if (!task.commit) return hadLanded && !hasFailed ? unjudged(task, "its commit is being replaced") : task;
  if (landing?.judgement) {
    const { verdict, criteria, checks, gates, testsChanged, deep } = landing.judgement;
    return { ...task, commit: landing.id, status: verdict, criteria, checks, gates, testsChanged, deep };
  }
  if (landing)
    return { ...unjudged(task, "no run here judged its commit"), commit: landing.id, status: "DONE_WITH_CONCERNS" };
  const reason = "its commit was reverted, or taken off the branch";
  return { ...unjudged(task, reason), commit: undefined, status: "pending", reason };
}

function unjudged(task: TaskView, evidence: string): TaskView {
  return {
    ...task,
    ...{ checks: [], gates: [], testsChanged: undefined, deep: undefined },
    criteria: task.criteria.map(({ id, source, text }) => ({
      id,
      source,
      text,
      state: "untested",
      tests: [],
      evidence,
    })),
  };
}

function describeBranch({ commits, dependencies, migrations, files }: BranchView): ReportSection[] {
  const rows = commits.map(({ id, subject, author, sprint, judgement }) => ({
    cells: [
      { text: id.slice(0, 7) },
      { text: subject, note: sprint ? "" : `by ${author}` },
      { mark: judgement ? markOf(judgement.verdict) : unproven },
    ],
  }));
  const asked = dependencies.map(({ file, name, before, after }) => ({
    mark: markOf(before === undefined ? "added" : after === undefined ? "removed" : "changed"),
    text: `${name} ${[before, after].filter(Boolean).join(" → ")}`,
    note: file,
  }));
  const cellOf = ({ file, status }: BranchView["files"][number]): Cell => ({ mark: markOf(status), text: file });
  return [
    { kind: "table", title: "Commits", head: ["Commit", "Subject", "Verdict"], items: rows },
    { kind: "list", title: "Dependencies", items: asked },
    { kind: "list", title: "Migrations", items: migrations.map(cellOf) },
    { kind: "list", title: "Files", folded: count(files.length, "file"), items: files.map(cellOf) },
  ];
}

/** Feedback has landed once each of its sprints has a commit that was not yet there to be reviewed. */
function listFeedback(spec: Spec | undefined, tasks: TaskView[], branch: BranchView | undefined): Cell[] {
  const given = spec?.metadata?.reviewFeedback ?? [];
  return given.map(({ text, sprints }, at) => {
    const concerned = tasks.filter(({ id }) => id in sprints);
    const hasLanded = concerned.every(({ id }) => {
      const inputHash = branch?.landings.get(id)?.inputHash;
      return inputHash && given.slice(0, at + 1).every((reviewed) => reviewed.sprints[id] !== inputHash);
    });
    return {
      mark: hasLanded ? markOf("revised") : { text: "not landed", tone: "warn" },
      text: concerned.map(({ title }) => title).join("; "),
      note: unquoted(text),
    };
  });
}

/** The same page for a change that only `verify` has seen. */
export function composeVerifyReport(
  title: string,
  base: string,
  judgement: Judgement,
  diffs: FileDiff[],
  findPicture: PictureFinder,
): ReportDocument {
  const { verdict, criteria, checks, gates, testsChanged, deep, proving = [] } = judgement;
  const task: Judged = { title, status: verdict, criteria, checks, gates, testsChanged, deep, steps: [], restored: [] };
  const concerns = concernsOf(task, "");
  const { proven, passed } = viewVerdict(judgement);
  const caveat = caveatOf(judgement);
  const run = { kind: "verify", tasks: [task] };
  const tests = proving.map((test) => ({ cells: trialCells({ test, before: "fails", after: "passed" }) }));
  const lead =
    proving.length > 0
      ? "These tests notice the change."
      : "No added or changed test was seen to fail on the old code.";
  return {
    title: plainLine(title, 200),
    verdict: markOf(verdict),
    summary: `${count(diffs.length, "file")} changed${criteria.length > 0 ? `, ${proven} of ${count(criteria.length, "criterion", "criteria")} proven` : ""}${caveat ? `; ${caveat}` : ""}.`,
    facts: [["Base", base]],
    sections: [
      { kind: "list", title: "Concerns", items: concerns, lead: concerns.length > 0 ? undefined : "None." },
      criteria.length > 0
        ? tabulateProof(run, [])
        : { kind: "table", title: "Proof", lead, head: ["Test", "Before", "After"], items: tests },
      listPages(run, findPicture),
      listChanges(run, diffs),
      tabulateGates(run),
      {
        kind: "list",
        title: "Checks",
        folded: `${passed.length} passed`,
        items: passed.map(({ name, evidence }) => ({ text: name, note: evidence })),
      },
    ],
  };
}

type JudgedRun = { kind: string; tasks: Judged[] };

function listChanges({ tasks }: JudgedRun, items: FileDiff[]): ReportSection {
  const isUntried = items.length > 0 && !tasks.some(({ deep }) => deep);
  const lead = isUntried
    ? "The tests were not tested, so no line is marked as unexecuted or as having a surviving mutant."
    : undefined;
  return { kind: "diffs", title: "Changes", lead, items };
}

const stateNotes = {
  ended: "",
  running: " The run is still going, so there is no verdict yet.",
  interrupted: " The run was cut short before a verdict.",
  stopped: " The run stopped before a verdict.",
  detached: " A fleet has the run, and its verdict is not known here.",
  undone: " The run was undone.",
};

function summarise({ kind, tasks, state, stale, shown }: RunView, commits: BranchCommit[] = []): string {
  const steps = tasks.flatMap((task) => task.steps);
  const landed = tasks.filter(({ commit }) => commit);
  const proven = landed.flatMap(({ criteria }) => criteria).filter(({ state }) => state === "proven").length;
  const promised = count(tasks.flatMap(({ criteria }) => criteria).length, "criterion", "criteria");
  const doubted = commits.filter(({ judgement }) => !judgement).length;
  const tally =
    kind === "plan"
      ? `${steps.filter(({ status }) => status === "completed").length} of ${count(steps.length, "step")} completed.`
      : `${proven} of ${promised} proven, ${landed.length} of ${count(tasks.length, "sprint")} landed.`;
  return [
    tally,
    doubted > 0 ? ` Unproven: ${doubted} of ${count(commits.length, "commit")}.` : "",
    shown === "replaced" ? " A later run has replaced this one." : "",
    stale ? ` This verdict is stale: ${plainLine(stale, 200)}.` : stateNotes[state],
  ].join("");
}

function leadOfConcerns({ state }: RunView, concerns: Cell[]): string | undefined {
  if (concerns.length > 0) return undefined;
  return state === "ended" ? "None." : "None so far.";
}

/** One row for each test of each criterion. */
function tabulateProof({ kind, tasks }: JudgedRun, features: readonly Feature[]): ReportSection {
  const byId = new Map(features.map((feature) => [feature.featureId, feature]));
  const items = tasks.flatMap((task) =>
    task.criteria.flatMap((criterion) => {
      const feature = byId.get(criterion.id.split("/")[0] ?? "");
      return rowsOf(requirementOf(task, criterion, feature), task, criterion);
    }),
  );
  const lead =
    kind === "plan"
      ? "A plan has no criteria, so it is judged by its gates alone."
      : "A criterion is proven when its tests pass on the new code (after) and one of them fails on the old code (before).";
  if (kind === "verify")
    return {
      kind: "table",
      title: "Proof",
      lead,
      head: ["Criterion", "Test", "Before", "After"],
      items: items.map((row) => ({ ...row, cells: row.cells.slice(1) })),
    };
  return { kind: "table", title: "Proof", lead, head: ["Requirement", "Criterion", "Test", "Before", "After"], items };
}

function requirementOf(task: Judged, { id, text }: CriterionResult, feature: Feature | undefined): Cell {
  if (/^NFR\d+$/.test(id)) return { text: "Non-functional" };
  const pattern = /\bFR-\d+\b/g;
  const ids = text.match(pattern) ?? `${feature?.title} ${feature?.description}`.match(pattern) ?? [];
  return { text: feature?.title || task.title, note: [...new Set(ids)].join(", ") };
}

function rowsOf(requirement: Cell, task: Judged, criterion: CriterionResult): Row[] {
  const { text, state, tests, trials, evidence } = criterion;
  const id = criterion.source ?? criterion.id;
  const judged = task.checks.length > 0;
  const about: Cell = { mark: markOf(judged ? state : "not judged"), text: id, note: text };
  const unrecorded = { note: "not recorded" };
  const results = trials?.map(trialCells) ?? tests.map((test) => [{ text: test }, unrecorded, unrecorded]);
  const rows = results.length > 0 ? results : [[{ note: judged || task.commit ? evidence : "" }, {}, {}]];
  return rows.map((cells, index) => ({
    cells: [...(index === 0 ? [requirement, about] : [{}, { note: id }]), ...cells],
    urgent: state !== "proven",
  }));
}

function trialCells({ test, before, after }: TestTrial): Cell[] {
  const proves = before === "fails";
  return [
    { text: test },
    before ? { mark: { text: beforeWords[before], tone: proves ? "quiet" : "warn" } } : { note: "not tried" },
    { mark: { ...markOf(after), text: afterWords[after] } },
  ];
}

function listPages({ tasks }: JudgedRun, findPicture: PictureFinder): ReportSection {
  const items = tasks
    .flatMap(({ criteria }) => criteria)
    .flatMap((criterion) => {
      const trial = trialInView(criterion);
      if (!trial) return [];
      const views = captionViews(trial).map(({ caption, id }) => ({
        caption,
        picture: id ? findPicture(id) : undefined,
      }));
      const { id, source, state, text } = criterion;
      const about = { mark: markOf(state), text: source ?? id, note: text };
      return views.some(({ picture }) => picture) ? { criterion: about, test: trial.test, views } : [];
    });
  return { kind: "pages", title: "Pages", items };
}

/** The gates as they last ran for each task. */
function tabulateGates({ kind, tasks }: JudgedRun): ReportSection {
  const items = tasks.flatMap(({ title, gates }) =>
    gates.map(({ name, command, passed, tests, milliseconds }) => ({
      urgent: !passed,
      cells: [
        { text: name, note: kind === "spec" ? title : "" },
        { text: command },
        {
          mark: markOf(passed ? "passed" : "failed"),
          note: tests && `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`,
        },
        { text: longDuration(milliseconds) },
      ],
    })),
  );
  return { kind: "table", title: "Gates", head: ["Gate", "Command", "Result", "Time"], items };
}
