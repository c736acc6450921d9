import { formerBuilderStep, plannerStep } from "../../journal/events.js";
import { describeAnswer } from "../../journal/run-state.js";
import type { RunView } from "../view-run.js";
import { counted, markOf, type Section } from "./report-document.js";

const figure = (count: number): string => count.toLocaleString("en-US");

function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The gates as they last ran for each task. */
export function tabulateGates({ kind, tasks }: RunView): Section {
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
        { text: duration(milliseconds) },
      ],
    })),
  );
  return { kind: "table", title: "Gates", head: ["Gate", "Command", "Result", "Time"], items };
}

export function tabulateAttempts({ kind, tasks, attempts }: RunView): Section {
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
      { text: duration(milliseconds) },
    ],
  }));
  return { kind: "table", title: "Attempts", head: ["Step", "Attempt", "Model", "Reply", "Tokens out", "Time"], items };
}

export function tabulateCost({ usage, spent, gateRuns }: RunView): Section {
  const items = usage.map(({ model, requests, promptTokens, completionTokens, cachedTokens, ...sum }) => {
    const about = sum.estimated ? "about " : "";
    const cells = [
      { text: model },
      { text: figure(requests) },
      { text: about + figure(promptTokens), note: cachedTokens > 0 ? `${figure(cachedTokens)} cached` : "" },
      { text: about + figure(completionTokens) },
      { text: duration(sum.milliseconds) },
      sum.usd === undefined ? { note: "no price set" } : { text: `${about}$${sum.usd.toFixed(4)}` },
    ];
    return { cells };
  });
  const lead = `${duration(spent.milliseconds)} of work, with ${counted(gateRuns.length, "round")} of judging.`;
  const head = ["Model", "Requests", "Tokens in", "Tokens out", "Time", "Cost"];
  return { kind: "table", title: "Cost", lead, head, items };
}
