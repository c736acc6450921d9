import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { RunView, TaskView } from "../../actions/view-run.js";
import { counted } from "./figures.js";
import { Graph, type Node } from "./graph.js";
import { Badge } from "./parts.js";
import { stepsOf } from "./steps-of.js";
import { wordsFor } from "./tone-of.js";
import { linkTo, type Place } from "./use-place.js";

export function RunGraph({ run, place }: { run: RunView; place: Place }): JSX.Element {
  useEffect(() => {
    const shown = place.step === undefined ? document.getElementById(`task-${place.task}`) : undefined;
    (shown ?? document.querySelector('.node[aria-current="true"]'))?.scrollIntoView({ block: "nearest" });
  }, [place.task, place.step]);
  const sprints = run.tasks.map(
    ({ id, dependsOn, title, status, steps }, index): Node => ({
      ...{ id, dependsOn, title, number: index + 1, state: status },
      detail: steps.length > 0 ? `${wordsFor(status)} · ${counted(steps.length, "step")}` : wordsFor(status),
      link: linkTo({ run: run.runId, task: id }),
    }),
  );
  return (
    <>
      {sprints.length > 1 && (
        <section class="card">
          <h2>Sprints</h2>
          <Graph label="Sprints" nodes={sprints} open={place.step === undefined ? place.task : undefined} />
        </section>
      )}
      {run.tasks.map((task) => (
        <TaskGraph key={task.id} run={run} task={task} open={place.task === task.id ? place.step : undefined} />
      ))}
    </>
  );
}

function TaskGraph({ run, task, open }: { run: RunView; task: TaskView; open?: string }): JSX.Element {
  const nodes = stepsOf(run, task).map(
    ({ id, dependsOn, description, file, type, status, attempts, asking }): Node => ({
      id: `${id}`,
      dependsOn: dependsOn.map(String),
      number: id,
      title: description || `Step ${id}`,
      detail: file ?? wordsFor(type),
      state: status,
      attempts: attempts + (asking ? 1 : 0),
      link: linkTo({ run: run.runId, task: task.id, step: `${id}` }),
    }),
  );
  return (
    <section class="card" id={`task-${task.id}`}>
      <h2>
        {run.kind === "plan" ? "Steps" : task.title} <Badge state={task.status} />
        {task.commit && <code class="dim">{task.commit.slice(0, 7)}</code>}
      </h2>
      {task.reason && <p class="notice bad">{task.reason}</p>}
      {nodes.length > 0 ? (
        <Graph label={`Steps of ${task.title}`} nodes={nodes} open={open} />
      ) : (
        <p class="dim">No steps have been planned.</p>
      )}
    </section>
  );
}
