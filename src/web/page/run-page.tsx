import type { JSX } from "preact";
import { count, grouped, longDuration, moment } from "../../formats/figures.js";
import { costOfRow, listCosts, totalCost } from "../../report/list-costs.js";
import type { RunView } from "../../report/view-run.js";
import { Badge, Command, Problems, Title } from "./parts.js";
import { RunChanges } from "./run-changes.js";
import { RunGraph } from "./run-graph.js";
import { RunProof } from "./run-proof.js";
import { RunTimeline } from "./run-timeline.js";
import { StepPanel } from "./step-panel.js";
import { linkTo, type PagePlace } from "./use-place.js";
import { useNow, useView } from "./use-view.js";

const tabs = [
  { name: "Graph", tab: undefined, View: RunGraph },
  { name: "Timeline", tab: "timeline", View: RunTimeline },
  { name: "Proof", tab: "proof", View: RunProof },
  { name: "Changes", tab: "changes", View: RunChanges },
];

export function RunPage({ runId, place }: { runId: string; place: PagePlace }): JSX.Element {
  const { view, problems } = useView("run", { run: runId }, { every: 700 });
  const run = problems && view?.state === "running" ? outOfSight(view) : view;
  const View = tabs.find(({ tab }) => tab === place.tab)?.View ?? RunGraph;
  return (
    <div class="split">
      <main class="page">
        <Problems list={problems} />
        {run && (
          <>
            <div class="headline">
              <Title text={run.title || run.subject} />
              <span role="status">
                <Badge state={run.shown} />
              </span>
              <Command text={run.next} />
            </div>
            <p class="sub">{[moment(run.startedAt), run.branch ?? run.file].join(" · ")}</p>
            {run.stopReason && (
              <p class="notice warn">
                {run.stopReason}
                {run.stopFix && <span class="sub">What to do: {run.stopFix}</span>}
              </p>
            )}
            {run.stale && <p class="notice warn">This verdict is stale: {run.stale}.</p>}
            {run.problems.map(({ message, fix }) => (
              <p class="notice bad">
                {run.tasks.some(({ reason }) => reason && message.includes(reason)) ? message.split("\n")[0] : message}
                {fix && <span class="sub">What to do: {fix}</span>}
              </p>
            ))}
            <Totals run={run} />
            <nav class="tabs" aria-label="Views of the run">
              {tabs.map((tab) => (
                <a href={linkTo({ ...place, tab: tab.tab })} aria-current={tab.View === View ? "page" : undefined}>
                  {tab.name}
                </a>
              ))}
            </nav>
            <View run={run} place={place} />
          </>
        )}
      </main>
      {run && place.step !== undefined && <StepPanel key={`${place.task}/${place.step}`} run={run} place={place} />}
    </div>
  );
}

/** A run that was going when it was last heard of. Nothing in it is known to be at work, so no clock runs. */
function outOfSight(run: RunView): RunView {
  const tasks = run.tasks.map((task): RunView["tasks"][number] => ({
    ...task,
    status: task.status === "running" ? "unknown" : task.status,
    judging: false,
    steps: task.steps.map((step) =>
      step.status === "running" ? { ...step, status: "unknown", asking: undefined } : step,
    ),
  }));
  return { ...run, state: "detached", shown: "disconnected", tasks };
}

function Totals({ run }: { run: RunView }): JSX.Element {
  const live = run.state === "running";
  const now = useNow(live);
  const steps = run.tasks.flatMap((task) => task.steps);
  const { proven, earlier, total } = run.tally;
  const turns = run.attempts.filter(({ isTurn }) => isTurn).length;
  const costs = listCosts(run);
  const cost = totalCost(costs);
  const totals = [
    ["Time", longDuration(run.spent.milliseconds + (live ? Math.max(0, now - Date.parse(run.updatedAt)) : 0))],
    ...(steps.length > 0
      ? [["Steps done", `${steps.filter(({ status }) => status === "completed").length} of ${steps.length}`]]
      : []),
    ...(total > earlier ? [["Criteria proven", `${proven} of ${total - earlier}`]] : []),
    ...(earlier > 0 ? [["Judged in an earlier run", count(earlier, "criterion", "criteria")]] : []),
    ...(turns > 0 ? [["Turns", turns]] : []),
    ...(run.attempts.length > turns ? [["Attempts", run.attempts.length - turns]] : []),
    ...costs.map((row) => {
      const tokens = `${row.estimated ? "~" : ""}${count(row.promptTokens + row.completionTokens, "token")}`;
      const cached = row.cachedTokens > 0 && `${grouped(row.cachedTokens)} cached`;
      return [row.model, [tokens, cached, costOfRow(row)].filter(Boolean).join(" · ")];
    }),
    ...(cost ? [["Cost in all", cost]] : []),
  ];
  return (
    <dl class="totals">
      {totals.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
