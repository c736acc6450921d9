import type { JSX } from "preact";
import { describeChange, numberLines, startsOpen } from "../../report/show-diff.js";
import type { RunView, TaskView } from "../../report/view-run.js";
import { Fold } from "./fold.js";
import { Badge, Problems, stateOfTask } from "./parts.js";
import { useView } from "./use-view.js";

export function RunChanges({ run }: { run: RunView }): JSX.Element {
  return (
    <>
      {run.tasks.map((task) => (
        <section key={task.id} class="card">
          <h2>
            {task.title} <Badge state={stateOfTask(task)} />
          </h2>
          <Changes run={run} task={task} />
        </section>
      ))}
    </>
  );
}

/** What a task has changed so far, or only in one `file`. */
export function Changes({ run, task, file }: { run: RunView; task: TaskView; file?: string }): JSX.Element {
  const { view, problems } = useView(
    "changes",
    { run: run.runId, task: task.id, file: file ?? "" },
    { after: `${task.status} ${task.commit}`, every: task.status === "running" ? 2000 : undefined },
  );
  const note = view?.[0]?.note;
  return (
    <div class="changes">
      <Problems list={problems} />
      {view?.length === 0 && <p class="dim">Nothing has changed.</p>}
      {note && <p class="sub">{note.replace(`${task.title}, `, "")}</p>}
      {view?.map((diff) => {
        const summary = (
          <>
            <code>{diff.file}</code> <span class="dim">{describeChange(diff)}</span>
          </>
        );
        if (diff.hunks === "") return <p class="file">{summary}</p>;
        return (
          <Fold key={diff.file} class="file" summary={summary} open={startsOpen(diff, view.length)}>
            {() => (
              <pre class="diff">
                {numberLines(diff.hunks).map(({ text, kind, number }) => (
                  <span class={kind} data-line={number}>{`${text}\n`}</span>
                ))}
              </pre>
            )}
          </Fold>
        );
      })}
    </div>
  );
}
