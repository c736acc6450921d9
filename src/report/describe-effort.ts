// The report's sections on how the work was done: its steps, turns, attempts and cost.
import { count, longDuration } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import { formerBuilderStep, plannerStep } from "../journal/events.js";
import { describeAnswer, type RunState, sumUsage } from "../journal/run-state.js";
import { troubleOf } from "../journal/tell-person.js";
import { costOfRow, listCosts, totalCost } from "./list-costs.js";
import { type Cell, markOf, type ReportGraph, type ReportSection } from "./report-document.js";
import type { RunView } from "./view-run.js";
import { fateOfAttempt } from "./view-verdict.js";

const figure = (count: number): string => count.toLocaleString("en-US");

export function listGraphs({ kind, tasks }: RunView): ReportGraph[] {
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

/** A builder with tools or an agent, one line for each turn. */
export function listTurns({ tasks, attempts }: RunView): ReportSection {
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

export function tabulateAttempts({ kind, tasks, attempts }: RunView): ReportSection {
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

export function tabulateCost({ planningUsage }: RunView, runs: readonly RunState[]): ReportSection {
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
