import type { JSX } from "preact";
import type { RunView } from "../../report/view-run.js";
import { viewVerdict } from "../../report/view-verdict.js";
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
            {criteria.map(({ id, state, text, tests, evidence }) => (
              <Finding
                name={id}
                state={state}
                text={text}
                notes={[evidence, ...tests.filter((test) => !evidence.includes(test))]}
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
            {checks.length === 0 && <p class="dim">It has not been judged.</p>}
          </section>
        );
      })}
    </>
  );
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
