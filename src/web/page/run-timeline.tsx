import type { JSX } from "preact";
import type { RunView } from "../../actions/view-run.js";
import { duration } from "./figures.js";
import { listSpans, type RunSpan, spanKinds } from "./list-spans.js";
import { placeSpans } from "./place-spans.js";
import { useNow } from "./use-now.js";
import { linkTo, type Place } from "./use-place.js";

const laneHeight = 20;
const lengthOf = ({ start, end }: RunSpan): number => Math.max(0, end - start);

export function RunTimeline({ run, place }: { run: RunView; place: Place }): JSX.Element {
  const now = useNow(run.state === "running");
  const { placed, skipped, length } = placeSpans(listSpans(run, now), Date.parse(run.startedAt));
  if (placed.length === 0) return <p class="card dim">No request or gate has run yet.</p>;
  const share = (milliseconds: number): string => `${(100 * milliseconds) / length}%`;
  const titles = new Map(run.tasks.map(({ id, title }) => [id, title]));
  const linkOf = ({ task, step }: RunSpan): string =>
    linkTo(step === undefined ? { run: run.runId, tab: "proof" } : { ...place, task, step: `${step}` });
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
                {name} <b>{duration(sum)}</b>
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
                      title={`${span.label} · ${duration(lengthOf(span))}`}
                      aria-current={id === place.task && `${span.step}` === place.step ? "true" : undefined}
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
              <span>{quarter === 0 ? 0 : duration((length * quarter) / 4)}</span>
            ))}
          </div>
        </div>
        <p class="sub">
          Work done side by side counts in full in each sum.
          {skipped > 0 && ` Pauses of ${duration(skipped)} in all are left out.`}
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
              <b>{duration(lengthOf(span))}</b>
            </li>
          ))}
        </ol>
      </section>
    </>
  );
}
