import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { count, longDuration } from "../../formats/figures.js";
import type { RunView } from "../../report/view-run.js";
import type { StepDetail } from "../../report/view-step.js";
import { fateOfAttempt } from "../../report/view-verdict.js";
import { Badge, Problems, stepsOf } from "./parts.js";
import { linkTo, type PagePlace } from "./use-place.js";
import { useNow, useView } from "./use-view.js";

export function StepPanel({ run, place }: { run: RunView; place: PagePlace }): JSX.Element {
  const task = run.tasks.find(({ id }) => id === place.task);
  const step = task && stepsOf(run, task).find(({ id }) => `${id}` === place.step);
  const query = { run: run.runId, task: place.task ?? "", step: place.step ?? "" };
  const { view, problems } = useView("step", query, { after: JSON.stringify([step, task?.status]) });
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus({ preventScroll: true }), []);
  const told = view?.attempts.some(({ problem, sentBack }) => (problem ?? sentBack) === view.failure);
  return (
    <aside class="panel" aria-label="Step" tabIndex={-1} ref={panel}>
      <div class="headline">
        <h2>{step?.description || `Step ${place.step}`}</h2>
        {step && <Badge state={step.status} />}
        <a class="close" href={linkTo({ run: run.runId, tab: place.tab })}>
          Close
        </a>
      </div>
      <p class="sub">{[task?.title, `step ${place.step}`, step?.file].filter(Boolean).join(" · ")}</p>
      <Problems list={problems} />
      {view?.failure && !told && <pre class="notice bad">{view.failure}</pre>}
      {view?.attempts.map((attempt) => (
        <Attempt key={attempt.number} attempt={attempt} open={attempt.number === view.attempts.length} />
      ))}
      {view?.asking && step?.asking && <Asking number={view.attempts.length + 1} {...view.asking} />}
      {view?.attempts.length === 0 && !step?.asking && <p class="dim">No model has answered for this step.</p>}
      {view?.diff && <Diff diff={view.diff} />}
    </aside>
  );
}

function Attempt({ attempt, open }: { attempt: StepDetail["attempts"][number]; open: boolean }): JSX.Element {
  const { number, model, milliseconds, usage, prompt, reply, problem, sentBack, turn } = attempt;
  const failure = problem ?? sentBack;
  const speed = Math.round((1000 * usage.completionTokens) / Math.max(1, milliseconds));
  return (
    <details class="attempt" open={open}>
      <summary>
        <b>
          {turn ? "Turn" : "Attempt"} {number}
        </b>
        {turn && !problem ? (
          <Badge state={turn.some(({ failed }) => failed) ? "failed" : "pending"}>{count(turn.length, "call")}</Badge>
        ) : (
          <Badge state={fateOfAttempt(attempt)} />
        )}
        <span class="dim">{longDuration(milliseconds)}</span>
        {turn && <span class="sub">{turn.map(({ label }) => label).join("; ")}</span>}
      </summary>
      <p class="sub">
        {model} · {count(usage.promptTokens, "token")} in, {usage.completionTokens} out · {speed} a second
        {usage.estimated && " (estimated)"}
      </p>
      {failure && <pre class="notice bad">{failure}</pre>}
      <Text name="Prompt" text={prompt} />
      {(reply || !turn) && <Text name="Reply" text={reply} open />}
      {turn?.map(({ label, input, result, failed }) => (
        <Text name={label} text={[input, result].filter(Boolean).join("\n\n")} open={failed} />
      ))}
    </details>
  );
}

function Asking({ number, at, model, prompt }: { number: number } & NonNullable<StepDetail["asking"]>): JSX.Element {
  const now = useNow(true);
  return (
    <details class="attempt" open>
      <summary>
        <b>Attempt {number}</b>
        <Badge state="running" />
        <span class="dim">{longDuration(Math.max(0, now - Date.parse(at)))}</span>
      </summary>
      <p class="sub">Waiting for {model}</p>
      <Text name="Prompt" text={prompt} />
    </details>
  );
}

/** Control characters, and the marks that reorder text, could make code look like other code. */
const unseen = /[^\P{Cc}\t\n\r]|[\u202A-\u202E\u2066-\u2069]/gu;
const spelledOut = (text: string): string =>
  text.replace(unseen, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

const lineClasses: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function Text({ name, text, open }: { name: string; text: string; open?: boolean }): JSX.Element {
  return (
    <details open={open}>
      <summary>
        {name} <span class="dim">{count(text.length, "character")}</span>
      </summary>
      <pre>{spelledOut(text)}</pre>
    </details>
  );
}

function Diff({ diff }: { diff: string }): JSX.Element {
  return (
    <details class="attempt" open>
      <summary>
        <b>Diff</b> <span class="dim">each write in turn</span>
      </summary>
      <pre class="diff">
        {spelledOut(diff)
          .split("\n")
          .map((line) => (
            <span class={lineClasses[line.charAt(0)]}>{`${line}\n`}</span>
          ))}
      </pre>
    </details>
  );
}
