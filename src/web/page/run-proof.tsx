import type { JSX } from "preact";
import type { TestTrial } from "../../formats/verdict.js";
import type { RunView } from "../../report/view-run.js";
import { afterWords, beforeWords, viewVerdict } from "../../report/view-verdict.js";
import { Badge } from "./parts.js";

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
            {criteria.map(({ id, source, state, text, tests, trials, evidence }) => (
              <Finding
                name={source ?? id}
                state={checks.length > 0 ? state : "not judged"}
                text={text}
                notes={[...(trials?.map(tellTrial) ?? tests), ...(state === "proven" && trials ? [] : [evidence])]}
              />
            ))}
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

function Finding(props: { name: string; state: string; text: string; notes?: string[] }): JSX.Element {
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
    </div>
  );
}
