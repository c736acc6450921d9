import { plainLine } from "../../formats/plain-text.js";
import type { Feature } from "../../formats/spec/spec-schema.js";
import { conversationType } from "../../journal/events.js";
import type { RunView, TaskView } from "../view-run.js";
import { type Cell, counted, type FileDiff, type Graph, markOf, type ReportDocument } from "./report-document.js";
import { tabulateProof } from "./tabulate-proof.js";
import { tabulateAttempts, tabulateCost, tabulateGates } from "./tabulate-work.js";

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
  const landed = `${tasks.filter(({ commit }) => commit).length} of ${counted(tasks.length, "sprint")}`;
  const tally =
    kind === "plan"
      ? `${steps.filter(({ status }) => status === "completed").length} of ${counted(steps.length, "step")} completed.`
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
    ...checks
      .filter((check) => check.status !== "PASS")
      .map((check) => ({ mark: markOf(check.status), text: prefix + check.name, note: check.evidence })),
    ...steps
      .filter((step) => step.status === "failed" || step.status === "skipped")
      .map((step) => ({ mark: markOf(step.status), text: `${prefix}step ${step.id}`, note: step.reason })),
  ];
  const told = concerns.some(({ note }) => note && reason?.includes(note));
  const unexplained = reason ? !told : status === "DONE_WITH_CONCERNS" && concerns.length === 0;
  const note = reason ?? "An earlier run landed it with concerns.";
  return unexplained ? [{ mark: markOf(status), text: prefix.slice(0, -2), note }, ...concerns] : concerns;
}

function listGraphs({ kind, tasks }: RunView): Graph[] {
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
