import type { JSX } from "preact";
import { longDuration } from "../../formats/figures.js";
import type { AttemptView, RunView, TaskView } from "../../report/view-run.js";
import { wordsFor } from "./parts.js";
import { placeSpans, type Span } from "./place-spans.js";
import { linkTo, type PagePlace } from "./use-place.js";
import { useNow } from "./use-view.js";

const laneHeight = 20;
const lengthOf = ({ start, end }: RunSpan): number => Math.max(0, end - start);

export function RunTimeline({ run, place }: { run: RunView; place: PagePlace }): JSX.Element {
  const now = useNow(run.state === "running");
  const { placed, skipped, length } = placeSpans(listSpans(run, now), Date.parse(run.startedAt));
  if (placed.length === 0) return <p class="card dim">No request, command or gate has run yet.</p>;
  const share = (milliseconds: number): string => `${(100 * milliseconds) / length}%`;
  const titles = new Map(run.tasks.map(({ id, title }) => [id, title]));
  const linkOf = ({ task, step, turn }: RunSpan): string =>
    linkTo(
      step === undefined
        ? { run: run.runId, tab: "proof" }
        : { ...place, task, step: `${step}`, turn: turn?.toString() },
    );
  const isOpen = ({ task, step, turn }: RunSpan): boolean =>
    task === place.task && `${step}` === place.step && (place.turn === undefined || `${turn}` === place.turn);
  const longest = placed.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, 8);
  return (
    <>
      <section class="card">
        <h2>Where the time went</h2>
        <ul class="legend">
          {Object.entries(spanKinds).map(([kind, name]) => {
            const sum = placed.reduce((sum, span) => sum + (span.kind === kind ? lengthOf(span) : 0), 0);
            return sum === 0 ? null : (
              <li class={kind}>
                {name} <b>{longDuration(sum)}</b>
              </li>
            );
          })}
        </ul>
        <div class="timeline">
          {run.tasks.map(({ id, title }) => {
            const spans = placed.filter(({ task }) => task === id);
            const lanes = spans.reduce((most, { lane }) => Math.max(most, lane + 1), 1);
            return (
              <>
                <span title={title}>{title}</span>
                <div class="lanes" style={{ height: `${lanes * laneHeight + 12}px` }}>
                  {spans.map((span, index) => (
                    <a
                      class={span.kind}
                      style={{
                        left: share(span.offset),
                        width: share(lengthOf(span)),
                        top: `${span.lane * laneHeight + 8}px`,
                      }}
                      href={linkOf(span)}
                      title={`${span.label} · ${longDuration(lengthOf(span))}`}
                      aria-current={isOpen(span) ? "true" : undefined}
                      tabIndex={index === 0 ? 0 : -1}
                      data-item
                    >
                      <span class="unseen">{span.label}</span>
                    </a>
                  ))}
                </div>
              </>
            );
          })}
          <div class="axis sub">
            {[0, 1, 2, 3, 4].map((quarter) => (
              <span>{quarter === 0 ? 0 : longDuration((length * quarter) / 4)}</span>
            ))}
          </div>
        </div>
        <p class="sub">
          Work done side by side counts in full in each sum.
          {skipped > 0 && ` Pauses of ${longDuration(skipped)} in all are left out.`}
        </p>
      </section>
      <section class="card">
        <h2>Longest</h2>
        <ol class="longest">
          {longest.map((span) => (
            <li class={span.kind}>
              <a href={linkOf(span)} data-item>
                {span.label}
              </a>
              <span class="dim">{run.kind === "spec" && titles.get(span.task)}</span>
              <b>{longDuration(lengthOf(span))}</b>
            </li>
          ))}
        </ol>
      </section>
    </>
  );
}

const spanKinds = {
  planning: "Planning",
  writing: "Writing",
  refused: "Refused replies",
  commanding: "Commands",
  failing: "Commands that failed",
  proving: "Gates and proof",
  objecting: "Gates and proof that failed",
  waiting: "Under way",
};

interface RunSpan extends Span {
  kind: keyof typeof spanKinds;
  label: string;
  step?: number;
  /** The turn or attempt of that step. */
  turn?: number;
}

/** Every request, command and judging of a run, those in flight until `now`. */
function listSpans({ tasks, attempts, commands, gateRuns, activeAt }: RunView, now: number): RunSpan[] {
  const names = new Map(tasks.flatMap(({ id, steps }) => steps.map((step) => [`${id}/${step.id}`, step.description])));
  const nameOf = (task: string, step: number): string =>
    step === 0 ? "Plan the sprint" : names.get(`${task}/${step}`) || `Step ${step}`;
  const during = ({ task, startedAt, endedAt }: { task: string; startedAt: string; endedAt: string }): Span => ({
    task,
    start: Date.parse(startedAt),
    end: Date.parse(endedAt),
  });
  const lastReply = (task: string, before: string): AttemptView | undefined =>
    attempts.findLast((attempt) => attempt.task === task && attempt.endedAt <= before);

  function underWay({ id: task, status, judging, steps }: TaskView): RunSpan[] {
    const until = { task, end: now, kind: "waiting" } as const;
    const requests = steps.flatMap(({ id: step, asking }) =>
      asking ? { ...until, step, start: Date.parse(asking.at), label: nameOf(task, step) } : [],
    );
    const since = activeAt[task];
    if (requests.length > 0 || status !== "running" || since === undefined) return requests;
    const start = Date.parse(since);
    if (judging) return [{ ...until, start, label: "Gates and proof" }];
    const { step, number: turn, calls = [], answers = [] } = lastReply(task, since) ?? {};
    return calls[answers.length]?.name === "run" ? [{ ...until, start, step, turn, label: "A command" }] : [];
  }

  return [
    ...attempts.map(({ step, number, problem, isTurn, ...attempt }): RunSpan => {
      const kind = problem ? "refused" : step === 0 ? "planning" : "writing";
      const label = isTurn ? `Turn ${number}` : `${nameOf(attempt.task, step)}, attempt ${number}`;
      return { ...during(attempt), step, turn: number, kind, label };
    }),
    ...commands.map(({ headline, trouble, ...command }): RunSpan => {
      const { step, number: turn } = lastReply(command.task, command.startedAt) ?? {};
      const label = trouble ? `${headline} (${trouble})` : headline;
      return { ...during(command), step, turn, kind: trouble ? "failing" : "commanding", label };
    }),
    ...gateRuns.map(({ verdict, ...judging }): RunSpan => {
      const kind = verdict === "FAIL" ? "objecting" : "proving";
      return { ...during(judging), kind, label: `Gates and proof: ${wordsFor(verdict)}` };
    }),
    ...tasks.flatMap(underWay),
  ];
}
