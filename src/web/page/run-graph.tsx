import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../../formats/figures.js";
import type { RunView, TaskView } from "../../report/view-run.js";
import { toneOf } from "../../report/view-verdict.js";
import { layOut } from "../../schedule/lay-out.js";
import { Badge, stateOfTask, stepsOf, wordsFor } from "./parts.js";
import { linkTo, type PagePlace } from "./use-place.js";

export function RunGraph({ run, place }: { run: RunView; place: PagePlace }): JSX.Element {
  useEffect(() => {
    const shown = place.step === undefined ? document.getElementById(`task-${place.task}`) : undefined;
    (shown ?? document.querySelector('.node[aria-current="true"]'))?.scrollIntoView({ block: "nearest" });
  }, [place.task, place.step]);
  const sprints = run.tasks.map(
    ({ id, dependsOn, title, status, steps }, index): Node => ({
      ...{ id, dependsOn, title, number: index + 1, state: status },
      detail: steps.length > 0 ? `${wordsFor(status)} · ${count(steps.length, "step")}` : wordsFor(status),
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
    ({ id, dependsOn, description, file, type, status, attempts, takesTurns, asking }): Node => ({
      id: `${id}`,
      dependsOn: dependsOn.map(String),
      number: id,
      title: description || `Step ${id}`,
      detail: file ?? (takesTurns ? count(attempts, "turn") : wordsFor(type)),
      state: status,
      attempts: takesTurns ? undefined : attempts + (asking ? 1 : 0),
      link: linkTo({ run: run.runId, task: task.id, step: `${id}` }),
    }),
  );
  return (
    <section class="card" id={`task-${task.id}`}>
      <h2>
        {run.kind === "plan" ? "Steps" : task.title} <Badge state={stateOfTask(task)} />
        {task.commit && <code class="dim">{task.commit.slice(0, 7)}</code>}
      </h2>
      {task.reason && <p class={`notice ${toneOf(task.status)}`}>{task.reason}</p>}
      {task.restored.length > 0 && <p class="notice warn">Rolled back: {task.restored.join(", ")}</p>}
      {nodes.length > 0 ? (
        <Graph label={`Steps of ${task.title}`} nodes={nodes} open={open} />
      ) : (
        <p class="dim">{task.commit ? "It landed in an earlier run." : "No steps have been planned."}</p>
      )}
    </section>
  );
}

interface Node {
  id: string;
  dependsOn: string[];
  /** All that a small node has room for. */
  number: number;
  title: string;
  detail: string;
  state: string;
  attempts?: number;
  link: string;
}

const roomy = { nodeWidth: 208, nodeHeight: 52, columnGap: 32, rowGap: 12, maxRows: 8 };
const small = { nodeWidth: 54, nodeHeight: 22, columnGap: 20, rowGap: 6, maxRows: 16 };
const mostRoomyNodes = 48;
const mostShortcuts = 12;

function Graph({ label, nodes, open }: { label: string; nodes: Node[]; open?: string }): JSX.Element {
  const compact = nodes.length > mostRoomyNodes;
  const shape = JSON.stringify(nodes.map(({ id, dependsOn }) => [id, dependsOn]));
  const [frame, maxWidth] = useWidth();
  const layout = useMemo(() => layOut(nodes, compact ? small : { ...roomy, maxWidth }), [shape, maxWidth]);
  const { width, height, nodeWidth, nodeHeight, edges } = layout;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const tabStop = open !== undefined && byId.has(open) ? open : layout.nodes[0]?.id;
  const near = edges.filter(({ from, to }) => from === open || to === open);
  return (
    <nav aria-label={label} ref={frame}>
      {compact && <Shortcuts nodes={nodes} />}
      <div class="graph">
        <div
          class={compact ? "canvas compact" : "canvas"}
          style={{ "--width": `${width}px`, "--height": `${height}px` }}
        >
          <svg width={width} height={height} aria-hidden="true">
            <path d={edges.map(({ path }) => path).join("")} />
            <path class="near" d={near.map(({ path }) => path).join("")} />
          </svg>
          {layout.nodes.map(({ id, x, y }) => {
            const node = byId.get(id);
            if (!node) return null;
            const { number, title, detail, state, attempts = 0, link } = node;
            const said = `${number}. ${title}: ${wordsFor(state)}`;
            return (
              <a
                key={id}
                class={`node ${toneOf(state)}`}
                style={{ left: `${x}px`, top: `${y}px`, "--width": `${nodeWidth}px`, height: `${nodeHeight}px` }}
                href={link}
                title={said}
                aria-label={said}
                aria-current={id === open ? "true" : undefined}
                tabIndex={id === tabStop ? 0 : -1}
                data-item
              >
                {compact ? number : <b>{title}</b>}
                {!compact && attempts > 1 && <span class="tries">×{attempts}</span>}
                {!compact && <span class="sub">{detail}</span>}
              </a>
            );
          })}
        </div>
      </div>
    </nav>
  );
}

/** The width of the element that is given the ref, as the window and the step panel change it. */
function useWidth() {
  const element = useRef<HTMLElement>(null);
  const [width, setWidth] = useState<number>();
  useLayoutEffect(() => {
    const measure = (): void => setWidth(element.current?.clientWidth);
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}

/** In a large graph, what is running or has failed is mostly out of sight. */
function Shortcuts({ nodes }: { nodes: Node[] }): JSX.Element {
  const notable = ["running", "failed", "skipped"].flatMap((wanted) => nodes.filter(({ state }) => state === wanted));
  return (
    <p class="shortcuts">
      {notable.slice(0, mostShortcuts).map(({ id, link, state, title }) => (
        <a key={id} class={`badge ${toneOf(state)}`} href={link} title={`${title}: ${state}`}>
          {title}
        </a>
      ))}
      {notable.length > mostShortcuts && <span class="sub">and {notable.length - mostShortcuts} more</span>}
    </p>
  );
}
