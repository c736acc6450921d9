import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { count, longDuration } from "../../formats/figures.js";
import type { RunView } from "../../report/view-run.js";
import type { CallView, StepDetail } from "../../report/view-step.js";
import { fateOfAttempt } from "../../report/view-verdict.js";
import { Fold } from "./fold.js";
import { Badge, Problems, stepsOf } from "./parts.js";
import { Changes } from "./run-changes.js";
import { linkTo, type PagePlace } from "./use-place.js";
import { useNow, useView } from "./use-view.js";

type Answered = StepDetail["attempts"][number];

export function StepPanel({ run, place }: { run: RunView; place: PagePlace }): JSX.Element {
  const task = run.tasks.find(({ id }) => id === place.task);
  const step = task && stepsOf(run, task).find(({ id }) => `${id}` === place.step);
  const query = { run: run.runId, task: place.task ?? "", step: place.step ?? "" };
  const after = JSON.stringify([step, task?.status, run.activeAt[query.task]]);
  const { view, problems } = useView("step", query, { after });
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.focus({ preventScroll: true }), []);
  const now = useNow(step?.asking !== undefined);
  // The latest are open at first. Those that come later stay shut, so as not to push aside what is being read.
  const latest = useRef<number>(undefined);
  if (view) latest.current ??= view.attempts.length;
  const isLatest = (number: number): boolean => !place.turn && [0, 1].includes(number - (latest.current ?? 0));
  const told = view?.attempts.some(({ problem, sentBack }) => (problem ?? sentBack) === view.failure);
  // A request keeps its place in the list, and so stays open, when its answer comes.
  const requests = [...(view?.attempts ?? []), ...(view?.asking ? [view.asking] : [])];
  return (
    <aside class="panel" aria-label="Step" tabIndex={-1} ref={panel}>
      <div class="headline">
        <h2>{step?.description || `Step ${place.step}`}</h2>
        {step && <Badge state={step.status} />}
        <a class="close" href={linkTo({ run: run.runId, tab: place.tab })}>
          Close
        </a>
      </div>
      <p class="sub">
        {[task?.title !== step?.description && task?.title, `step ${place.step}`, step?.file]
          .filter(Boolean)
          .join(" · ")}
      </p>
      <Problems list={problems} />
      {view?.failure && !told && <pre class="notice bad">{view.failure}</pre>}
      {requests.map((request, index) => (
        <Fold
          key={index}
          class="attempt"
          open={isLatest(index + 1)}
          sought={place.turn === `${index + 1}`}
          summary={
            <>
              <b>
                {("reply" in request ? request.isTurn : step?.takesTurns) ? "Turn" : "Attempt"} {index + 1}
              </b>
              {"reply" in request ? (
                <Outcome {...request} />
              ) : (
                <>
                  <Badge state={step?.asking ? "running" : "no answer"} />
                  {step?.asking && <span class="dim">{longDuration(Math.max(0, now - Date.parse(request.at)))}</span>}
                </>
              )}
            </>
          }
        >
          {() => (
            <>
              <p class="sub">{"reply" in request ? tellUsage(request) : `Asked of ${request.model}`}</p>
              {"reply" in request && <Failure text={request.problem ?? request.sentBack} />}
              <Text name="Prompt" text={request.prompt} />
              {"reply" in request && <Reply {...request} />}
            </>
          )}
        </Fold>
      ))}
      {view && requests.length === 0 && <p class="dim">No model has answered for this step.</p>}
      {task && (step?.file || step?.takesTurns) && (
        <section>
          <h2>Changes</h2>
          <Changes run={run} task={task} file={step?.file} />
        </section>
      )}
    </aside>
  );
}

/** A turn is neither right nor wrong in itself, so it is marked only for what went wrong in it. */
function Outcome(attempt: Answered): JSX.Element {
  const { isTurn, calls, problem, sentBack, milliseconds } = attempt;
  const troubles = new Set(calls.flatMap(({ trouble }) => trouble ?? []));
  return (
    <>
      {(!isTurn || problem || (sentBack && calls.length === 0)) && <Badge state={fateOfAttempt(attempt)} />}
      {[...troubles].map((trouble) => (
        <Badge state="failed">{trouble}</Badge>
      ))}
      <span class="dim">replied in {longDuration(milliseconds)}</span>
      {calls.length > 0 && <span class="sub">{calls.map(({ headline }) => headline).join("; ")}</span>}
    </>
  );
}

function tellUsage({ model, usage, milliseconds }: Answered): string {
  const speed = Math.round((1000 * usage.completionTokens) / Math.max(1, milliseconds));
  const tokens = `${count(usage.promptTokens, "token")} in, ${usage.completionTokens} out`;
  return `${model} · ${tokens} · ${speed} a second${usage.estimated ? " (estimated)" : ""}`;
}

function Reply({ reply, calls }: Answered): JSX.Element {
  return (
    <>
      {(reply || calls.length === 0) && <Text name="Reply" text={reply} open />}
      {calls.map((call) => (
        <Call {...call} />
      ))}
    </>
  );
}

function Call({ headline, input, result, trouble, objections }: CallView): JSX.Element {
  const summary = (
    <>
      {headline} {trouble && <Badge state="failed">{trouble}</Badge>}
    </>
  );
  return (
    <Fold class="call" summary={summary} open={trouble !== undefined}>
      {() => (
        <>
          <Failure text={objections} />
          <pre>{input}</pre>
          {result !== undefined && <Text name="What the model was told" text={result} open={!objections} />}
        </>
      )}
    </Fold>
  );
}

function Failure({ text }: { text?: string }): JSX.Element | null {
  return text ? <pre class="notice bad">{text}</pre> : null;
}

function Text({ name, text, open }: { name: string; text: string; open?: boolean }): JSX.Element {
  const summary = (
    <>
      {name} <span class="dim">{count(text.length, "character")}</span>
    </>
  );
  return (
    <Fold summary={summary} open={open}>
      {() => <pre>{text}</pre>}
    </Fold>
  );
}
