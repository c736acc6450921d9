import type { RunView } from "../../actions/view-run.js";
import type { Span } from "./place-spans.js";

export const spanKinds = {
  planning: "Planning",
  writing: "Writing",
  refused: "Refused replies",
  proving: "Gates and proof",
  waiting: "Under way",
};

export interface RunSpan extends Span {
  kind: keyof typeof spanKinds;
  label: string;
  step?: number;
}

/** Every request and every judging of a run, those in flight until `now`. */
export function listSpans({ tasks, attempts, gateRuns }: RunView, now: number): RunSpan[] {
  const names = new Map(tasks.flatMap(({ id, steps }) => steps.map((step) => [`${id}/${step.id}`, step.description])));
  const nameOf = (task: string, step: number): string =>
    step === 0 ? "Plan the sprint" : names.get(`${task}/${step}`) || `Step ${step}`;
  const during = ({ task, startedAt, endedAt }: { task: string; startedAt: string; endedAt: string }): Span => ({
    task,
    start: Date.parse(startedAt),
    end: Date.parse(endedAt),
  });
  return [
    ...attempts.map(({ step, number, problem, ...attempt }): RunSpan => {
      const kind = problem ? "refused" : step === 0 ? "planning" : "writing";
      return { ...during(attempt), step, kind, label: `${nameOf(attempt.task, step)}, attempt ${number}` };
    }),
    ...gateRuns.map((judging): RunSpan => {
      return { ...during(judging), kind: "proving", label: `Gates and proof: ${judging.verdict}` };
    }),
    ...tasks.flatMap(({ id: task, steps }) =>
      steps.flatMap(({ id: step, asking }): RunSpan[] =>
        asking
          ? [{ task, step, start: Date.parse(asking.at), end: now, kind: "waiting", label: nameOf(task, step) }]
          : [],
      ),
    ),
  ];
}
