import { count, longDuration } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import type { Feature } from "../formats/spec/spec-schema.js";
import type { CriterionResult, OldCodeResult, TestTrial } from "../formats/verdict.js";
import { conversationType, formerBuilderStep, plannerStep } from "../journal/events.js";
import { describeAnswer } from "../journal/run-state.js";
import {
  type Cell,
  type FileDiff,
  markOf,
  type ReportDocument,
  type ReportGraph,
  type ReportSection,
  type Row,
} from "./report-document.js";
import type { RunView, TaskView } from "./view-run.js";
import { viewVerdict } from "./view-verdict.js";

/** All that a report says, in the order that a reviewer needs it. */
export function composeReport(run: RunView, features: readonly Feature[], diffs: FileDiff[]): ReportDocument {
  const concerns = listConcerns(run);
  const facts = {
    [run.kind === "spec" ? "Spec" : "Plan"]: run.file,
    Branch: run.branch,
    Run: run.runId,
    Next: run.next,
  };
  return {
    title: plainLine(run.title, 200),
    verdict: markOf(run.state === "ended" && run.verdict ? run.verdict : run.state),
    summary: summarise(run) + (diffs.some(({ note }) => note === "rolled back") ? " Its files were rolled back." : ""),
    facts: Object.entries(facts).flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : [])),
    sections: [
      tabulateProof(run, features),
      { kind: "list", title: "Concerns", items: concerns, lead: leadOfConcerns(run, concerns) },
      tabulateGates(run),
      { kind: "graphs", title: "Steps", items: listGraphs(run) },
      { kind: "diffs", title: "Changes", items: diffs },
      tabulateAttempts(run),
      tabulateCost(run),
    ],
  };
}

const stateNotes = {
  ended: "",
  running: " The run is still going, so there is no verdict yet.",
  interrupted: " The run was cut short before a verdict.",
  stopped: " The run stopped before a verdict.",
  undone: " The run was undone.",
};

function summarise({ kind, tasks, state, stale }: RunView): string {
  const steps = tasks.flatMap((task) => task.steps);
  const criteria = tasks.flatMap((task) => task.criteria);
  const proven = `${criteria.filter((one) => one.state === "proven").length} of ${criteria.length}`;
  const landed = `${tasks.filter(({ commit }) => commit).length} of ${count(tasks.length, "sprint")}`;
  const tally =
    kind === "plan"
      ? `${steps.filter(({ status }) => status === "completed").length} of ${count(steps.length, "step")} completed.`
      : `${proven} ${criteria.length === 1 ? "criterion" : "criteria"} proven, ${landed} landed.`;
  return tally + (stale ? ` This verdict is stale: ${plainLine(stale, 200)}.` : stateNotes[state]);
}

function leadOfConcerns({ state }: RunView, concerns: Cell[]): string | undefined {
  if (concerns.length > 0) return undefined;
  return state === "ended" ? "None." : "None so far.";
}

/** The worst first. */
function listConcerns({ kind, tasks, stopReason, verdict, state }: RunView): Cell[] {
  const concerns = tasks.flatMap((task) => concernsOf(task, kind === "spec" ? `${task.title}: ` : ""));
  if (stopReason) concerns.unshift({ mark: markOf("stopped"), note: stopReason });
  // A spec's last check, of the whole branch, belongs to no sprint.
  if (state === "ended" && kind === "spec" && tasks.every(({ commit }) => commit)) {
    if (verdict === "FAIL")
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

function concernsOf({ status, reason, checks, steps }: TaskView, prefix: string): Cell[] {
  const concerns: Cell[] = [
    ...viewVerdict({ checks }).objections.map((check) => ({
      mark: markOf(check.status),
      text: prefix + check.name,
      note: check.evidence,
    })),
    ...steps
      .filter((step) => step.status === "failed" || step.status === "skipped")
      .map((step) => ({ mark: markOf(step.status), text: `${prefix}step ${step.id}`, note: step.reason })),
  ];
  const told = concerns.some(({ note }) => note && reason?.includes(note));
  const unexplained = reason ? !told : status === "DONE_WITH_CONCERNS" && concerns.length === 0;
  const note = reason ?? "An earlier run landed it with concerns.";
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
    nodes: steps.map(({ id, type, file, description, status, attempts, dependsOn }) => {
      const { text, tone } = markOf(status);
      // An agent's step ends with its turn, whatever the verifier then says of the work.
      const word = type === "agent" && status === "completed" ? "agent finished" : text;
      return {
        id: `${id}`,
        label: `${id} · ${file ?? description}`,
        status: {
          tone,
          text: attempts > 1 ? `${word}, ${attempts} ${type === conversationType ? "turns" : "attempts"}` : word,
        },
        dependsOn: dependsOn.map(String),
      };
    }),
  }));
  return [...(tasks.length > 1 ? [{ title: "Sprints", nodes: sprints }] : []), ...plans].filter(
    ({ nodes }) => nodes.length > 0,
  );
}

const beforeWords: Record<OldCodeResult, string> = {
  fails: "fails",
  passes: "passes too",
  asserts_nothing: "asserts nothing",
  does_not_run: "does not run",
  does_not_compile: "does not compile",
  in_source: "cannot be run",
  passes_on_upgrades: "passes with the upgrades",
};
const afterWords = { passed: "passes", failed: "fails", skipped: "skipped" };

/** One row for each test of each criterion. */
function tabulateProof({ kind, tasks }: RunView, features: readonly Feature[]): ReportSection {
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
  return { kind: "table", title: "Proof", lead, head: ["Requirement", "Criterion", "Test", "Before", "After"], items };
}

function requirementOf(task: TaskView, { id, text }: CriterionResult, feature: Feature | undefined): Cell {
  if (/^NFR\d+$/.test(id)) return { text: "Non-functional" };
  const pattern = /\bFR-\d+\b/g;
  const ids = text.match(pattern) ?? `${feature?.title} ${feature?.description}`.match(pattern) ?? [];
  return { text: feature?.title || task.title, note: [...new Set(ids)].join(", ") };
}

function rowsOf(requirement: Cell, task: TaskView, criterion: CriterionResult): Row[] {
  const { id, text, state, tests, trials, evidence } = criterion;
  const judged = task.checks.length > 0;
  const about: Cell = { mark: markOf(judged ? state : "not judged"), text: id, note: text };
  const unrecorded = { note: "not recorded" };
  const results = trials?.map(trialCells) ?? tests.map((test) => [{ text: test }, unrecorded, unrecorded]);
  const why = !judged && task.commit ? "it landed in an earlier run" : evidence;
  const rows = results.length > 0 ? results : [[{ note: judged || task.commit ? why : "" }, {}, {}]];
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

const figure = (count: number): string => count.toLocaleString("en-US");

/** The gates as they last ran for each task. */
function tabulateGates({ kind, tasks }: RunView): ReportSection {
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

function tabulateAttempts({ kind, tasks, attempts }: RunView): ReportSection {
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const names = new Map(
    tasks.flatMap((task) => task.steps.map(({ id, file, type }) => [`${task.id}/${id}`, `${id} · ${file ?? type}`])),
  );
  const items = attempts.map(({ task, step, number, model, role, problem, answers, calls, usage, milliseconds }) => ({
    urgent: problem !== undefined || answers?.some(({ outcome }) => outcome === "refused"),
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
      calls && problem === undefined
        ? { text: calls.map(({ name }, at) => (answers?.[at] ? describeAnswer(answers[at]) : name)).join("; ") }
        : { mark: markOf(problem === undefined ? "accepted" : "refused"), note: problem },
      { text: `${usage.estimated ? "about " : ""}${figure(usage.completionTokens)}` },
      { text: longDuration(milliseconds) },
    ],
  }));
  return { kind: "table", title: "Attempts", head: ["Step", "Attempt", "Model", "Reply", "Tokens out", "Time"], items };
}

function tabulateCost({ usage, spent, gateRuns }: RunView): ReportSection {
  const items = usage.map(({ model, requests, promptTokens, completionTokens, cachedTokens, ...sum }) => {
    const about = sum.estimated ? "about " : "";
    const cells = [
      { text: model },
      { text: figure(requests) },
      { text: about + figure(promptTokens), note: cachedTokens > 0 ? `${figure(cachedTokens)} cached` : "" },
      { text: about + figure(completionTokens) },
      { text: longDuration(sum.milliseconds) },
      sum.usd === undefined ? { note: "no price set" } : { text: `${about}$${sum.usd.toFixed(4)}` },
    ];
    return { cells };
  });
  const lead = `${longDuration(spent.milliseconds)} of work, with ${count(gateRuns.length, "round")} of judging.`;
  const head = ["Model", "Requests", "Tokens in", "Tokens out", "Time", "Cost"];
  return { kind: "table", title: "Cost", lead, head, items };
}
