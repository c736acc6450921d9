import type { ComponentChildren, JSX } from "preact";
import type { TestTrial } from "../../formats/verdict.js";
import type { RunView } from "../../report/view-run.js";
import { afterWords, beforeWords, captionViews, trialInView, viewVerdict } from "../../report/view-verdict.js";
import { Badge } from "./parts.js";
import { addressOf } from "./use-view.js";

export function RunProof({ run }: { run: RunView }): JSX.Element {
  return (
    <>
      {run.tasks.map(({ id, title, status, criteria, checks }) => {
        const { objections, passed } = viewVerdict({ checks });
        return (
          <section key={id} class="card">
            <h2>
              {title} <Badge state={status} />
            </h2>
            {criteria.map((criterion) => {
              const { id, source, state, text, tests, trials, evidence } = criterion;
              return (
                <Finding
                  name={source ?? id}
                  state={checks.length > 0 ? state : "not judged"}
                  text={text}
                  notes={[...(trials?.map(tellTrial) ?? tests), ...(state === "proven" && trials ? [] : [evidence])]}
                >
                  <PageViews run={run.runId} trial={trialInView(criterion)} />
                </Finding>
              );
            })}
            {objections.map(({ name, status, evidence }) => (
              <Finding name={name} state={status} text={evidence} />
            ))}
            {passed.length > 0 && (
              <details>
                <summary>Checks that passed: {passed.length}</summary>
                {passed.map(({ name, status, evidence }) => (
                  <Finding name={name} state={status} text={evidence} />
                ))}
              </details>
            )}
            {checks.length + criteria.length === 0 && <p class="dim">It has not been judged.</p>}
          </section>
        );
      })}
    </>
  );
}

function tellTrial({ test, before, after }: TestTrial): string {
  return `${test}\nbefore: ${before ? beforeWords[before] : "not tried"} · after: ${afterWords[after]}`;
}

function PageViews({ run, trial }: { run: string; trial?: TestTrial }): JSX.Element | null {
  if (!trial) return null;
  return (
    <div class="views">
      {captionViews(trial).map(({ caption, id }) => (
        <figure>
          <figcaption>{caption}</figcaption>
          {id ? (
            <a href={addressOf("picture", { run, id })} target="_blank" rel="noopener">
              <img src={addressOf("picture", { run, id })} alt={`The page as ${trial.test} left it`} />
            </a>
          ) : (
            <span class="dim">No picture.</span>
          )}
        </figure>
      ))}
    </div>
  );
}

function Finding(props: {
  name: string;
  state: string;
  text: string;
  notes?: string[];
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="finding">
      <Badge state={props.state} />
      <code>{props.name}</code>
      <div class="prose">
        {props.text}
        {props.notes?.map((note) => (
          <span class="sub">{note}</span>
        ))}
      </div>
      {props.children}
    </div>
  );
}
