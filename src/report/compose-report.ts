import { count, longDuration } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import { unquoted } from "../formats/quoted-text.js";
import type { Feature, Spec } from "../formats/spec/spec-schema.js";
import type { CriterionResult, TestTrial } from "../formats/verdict.js";
import { formerBuilderStep, plannerStep } from "../journal/events.js";
import { runCommand } from "../journal/next-command.js";
import { describeAnswer, type RunState, sumUsage } from "../journal/run-state.js";
import { objectionsOf, troubleOf } from "../journal/tell-person.js";
import type { Judgement } from "../proof/judgement.js";
import type { PictureFinder } from "./find-picture.js";
import { costOfRow, listCosts, totalCost } from "./list-costs.js";
import {
  type Cell,
  type FileDiff,
  type Mark,
  markOf,
  type ReportDocument,
  type ReportGraph,
  type ReportSection,
  type Row,
} from "./report-document.js";
import type { BranchCommit, BranchView } from "./view-branch.js";
import type { RunView, TaskView } from "./view-run.js";
import {
  afterWords,
  beforeWords,
  captionViews,
  caveatOf,
  fateOfAttempt,
  trialInView,
  viewVerdict,
} from "./view-verdict.js";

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

const unproven: Mark = { text: "unproven", tone: "warn" };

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

type Judged = Pick<
  TaskView,
  | "title"
  | "status"
  | "criteria"
  | "checks"
  | "gates"
  | "testsChanged"
  | "steps"
  | "restored"
  | "deep"
  | "reason"
  | "commit"
>;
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

/** Of one sprint. The rest are under Proof. */
const mostUnproven = 12;

/** The worst first. */
function listConcerns(
  { kind, tasks, stopReason, stopFix, verdict, state, problems }: RunView,
  commits: BranchCommit[] = [],
): Cell[] {
  const concerns = [
    ...commits.flatMap((commit) => concernsOfCommit(commit, tasks)),
    ...tasks.flatMap((task) => concernsOf(task, kind === "spec" ? `${task.title}: ` : "")),
  ];
  if (stopFix) concerns.unshift({ text: "What to do", note: stopFix });
  if (stopReason) concerns.unshift({ mark: markOf("stopped"), note: stopReason });
  for (const { message, fix } of problems) {
    const isTold = tasks.some(({ reason }) => reason && message.includes(reason));
    if (!isTold) concerns.push({ mark: markOf("FAIL"), note: message });
    if (fix) concerns.push({ text: "What to do", note: fix });
  }
  // A spec's last check, of the whole branch, belongs to no sprint.
  if (state === "ended" && kind === "spec" && tasks.every(({ commit }) => commit)) {
    if (verdict === "FAIL" && problems.length === 0)
      concerns.push({
        mark: markOf("FAIL"),
        note: "Every sprint landed, but a test or gate still fails on the branch.",
      });
    if (verdict === "DONE_WITH_CONCERNS" && tasks.every(({ status }) => status === "PASS"))
      concerns.push({ mark: markOf("WARN"), note: "Tests listed under knownFailures still fail." });
  }
  const isBad = ({ mark }: Cell): boolean => mark?.tone === "bad";
  return [...concerns.filter(isBad), ...concerns.filter((concern) => !isBad(concern))];
}

/** What no sprint speaks for: a commit that nothing judged, or one that a later commit of its sprint builds on. */
function concernsOfCommit({ id, subject, author, sprint, judgement }: BranchCommit, tasks: TaskView[]): Cell[] {
  const text = `${id.slice(0, 7)} ${subject}`;
  if (!judgement) {
    const note = sprint
      ? "It was amended, rebased or built in another clone, and no run here judged it as it is."
      : `${author} added it, and no run judged it.`;
    return [{ mark: unproven, text, note }];
  }
  if (tasks.some(({ commit }) => commit === id)) return [];
  // Its criteria have been judged again since, but what else it did is still on the branch.
  const checks = judgement.checks.filter(({ name }) => name !== "criteria_proven");
  const { testsChanged } = judgement;
  return concernsOf({ status: "PASS", checks, testsChanged, criteria: [], steps: [], restored: [] }, `${text}: `);
}

function concernsOf(
  { status, reason, checks, steps, criteria, testsChanged = [], restored, deep }: Omit<Judged, "title" | "gates">,
  prefix: string,
): Cell[] {
  const unexecuted = deep?.unexecuted.flatMap(({ lines }) => lines).length;
  const gaps = [
    unexecuted && `${count(unexecuted, "line")} that no test executes`,
    deep?.survivors.length && `${count(deep.survivors.length, "mutant")} that no test notices`,
  ]
    .filter(Boolean)
    .join(", ");
  const open = criteria.filter(({ state }) => checks.length > 0 && state !== "proven");
  const concerns: Cell[] = [
    ...viewVerdict({ checks }).objections.map((check) => ({
      mark: markOf(check.status),
      text: prefix + check.name,
      note: check.evidence,
    })),
    ...steps
      // Why a planner failed is the sprint's own reason.
      .filter(({ id, status }) => id !== plannerStep && (status === "failed" || status === "skipped"))
      .map(({ id, status: ended, reason, takesTurns }) => {
        const note = reason?.replace(objectionsOf({ checks }), "").trim();
        if (status === "BLOCKED") return { mark: markOf(status), text: `${prefix}the builder gave up`, note };
        return { mark: markOf(ended), text: prefix + (takesTurns ? "the builder" : `step ${id}`), note };
      }),
    ...testsChanged.map(({ test, reason: note }) => ({
      mark: { text: "old test changed", tone: "warn" } as const,
      text: test,
      note,
    })),
    // The check above says why; this names them for a reader who skims.
    ...open
      .slice(0, mostUnproven)
      .map(({ id, source, state, text }) => ({ mark: markOf(state), text: source ?? id, note: text })),
    ...(open.length > mostUnproven
      ? [{ note: `${prefix}${open.length - mostUnproven} more are unproven, under Proof.` }]
      : []),
    ...(gaps ? [{ mark: markOf("note"), text: `${prefix}marked in the diff`, note: gaps }] : []),
    ...(restored.length > 0
      ? [{ mark: markOf("rolled back"), text: `${prefix}restored`, note: restored.join("\n") }]
      : []),
  ];
  const told = concerns.some(({ note }) => note && reason?.includes(note));
  const unexplained = reason ? !told : status === "DONE_WITH_CONCERNS" && concerns.length === 0;
  const note = reason ?? "No journal here has the proof of its commit.";
  return unexplained ? [{ mark: markOf(status), text: prefix.slice(0, -2), note }, ...concerns] : concerns;
}

function listGraphs({ kind, tasks }: RunView): ReportGraph[] {
  const sprints = tasks.map(({ id, title, status, dependsOn }) => ({
    id,
    label: title,
    status: markOf(status),
    dependsOn,
  }));
  const plans = tasks.map(({ title, steps }) => ({
    title: kind === "spec" ? title : "",
    nodes: steps.map(({ id, file, description, status, attempts, takesTurns, dependsOn }) => {
      const { text, tone } = markOf(status);
      return {
        id: `${id}`,
        label: `${id} · ${file ?? description}`,
        status: {
          tone,
          text: attempts > 1 ? `${text}, ${attempts} ${takesTurns ? "turns" : "attempts"}` : text,
        },
        dependsOn: dependsOn.map(String),
      };
    }),
  }));
  return [...(tasks.length > 1 ? [{ title: "Sprints", nodes: sprints }] : []), ...plans].filter(
    ({ nodes }) => nodes.length > 0,
  );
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

const figure = (count: number): string => count.toLocaleString("en-US");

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

/** A builder with tools or an agent, one line for each turn. */
function listTurns({ tasks, attempts }: RunView): ReportSection {
  const items = tasks.flatMap(({ id, title }) =>
    attempts
      .filter(({ task, isTurn }) => task === id && isTurn)
      .map(({ number, calls = [], answers = [], problem, sentBack, milliseconds }): Cell => {
        const said = calls.map(({ name }, at) => (answers[at] ? describeAnswer(answers[at]) : name)).join("; ");
        return {
          mark: {
            text: `${tasks.length > 1 ? `${plainLine(title, 24)} ` : ""}${number}`,
            tone: problem || (!said && sentBack) || answers.some(troubleOf) ? "bad" : "quiet",
          },
          note: `${problem ?? (said || (sentBack ? `Sent back: ${sentBack}` : "It replied."))} · ${longDuration(milliseconds)}`,
        };
      }),
  );
  return { kind: "list", title: "Conversation", folded: count(items.length, "turn"), items };
}

function tabulateAttempts({ kind, tasks, attempts }: RunView): ReportSection {
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const names = new Map(
    tasks.flatMap((task) => task.steps.map(({ id, file, type }) => [`${task.id}/${id}`, `${id} · ${file ?? type}`])),
  );
  const items = attempts
    .filter(({ isTurn }) => !isTurn)
    .map(({ task, step, number, model, role, problem, sentBack, usage, milliseconds }) => ({
      urgent: (problem ?? sentBack) !== undefined,
      cells: [
        {
          text:
            step === plannerStep
              ? "planning"
              : (names.get(`${task}/${step}`) ?? (step === formerBuilderStep ? "an earlier builder" : `${step}`)),
          note: kind === "spec" ? (titles.get(task) ?? task) : "",
        },
        { text: `${number}` },
        { text: model, note: role === "builder" ? "" : role },
        { mark: markOf(fateOfAttempt({ problem, sentBack })), note: problem ?? sentBack },
        { text: `${usage.estimated ? "about " : ""}${figure(usage.completionTokens)}` },
        { text: longDuration(milliseconds) },
      ],
    }));
  return {
    kind: "table",
    title: "Attempts",
    folded: count(items.length, "attempt"),
    head: ["Step", "Attempt", "Model", "Reply", "Tokens out", "Time"],
    items,
  };
}

function tabulateCost({ planningUsage }: RunView, runs: readonly RunState[]): ReportSection {
  const costs = listCosts({ usage: sumUsage(runs.flatMap(({ attempts }) => attempts)), planningUsage });
  const total = totalCost(costs);
  const items = costs.map(({ model, requests, promptTokens, completionTokens, cachedTokens, ...sum }) => {
    const about = sum.estimated ? "about " : "";
    const cells = [
      { text: model },
      { text: figure(requests) },
      { text: about + figure(promptTokens), note: cachedTokens > 0 ? `${figure(cachedTokens)} cached` : "" },
      { text: about + figure(completionTokens) },
      { text: longDuration(sum.milliseconds) },
      sum.usd === undefined ? { note: "no price set" } : { text: costOfRow(sum) },
    ];
    return { cells };
  });
  const times = [...runs.map(({ spent }) => spent), ...planningUsage];
  const time = longDuration(times.reduce((sum, { milliseconds }) => sum + milliseconds, 0));
  const caveat = costs.some(({ usd }) => usd === undefined) ? ", besides the models with no price" : "";
  const lead = `${time} of work, in ${count(runs.length, "run")}.${total ? ` It cost ${total} in all${caveat}.` : ""}`;
  const head = ["Model", "Requests", "Tokens in", "Tokens out", "Time", "Cost"];
  return { kind: "table", title: "Cost", lead, head, items };
}
