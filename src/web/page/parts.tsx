import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { Diagnostic } from "../../formats/diagnostic.js";
import type { RunView, StepView, TaskView } from "../../report/view-run.js";
import { toneOf } from "../../report/view-verdict.js";

/** True while the server does not answer. Nothing can then be said to be running. */
export const Disconnected = createContext(false);

export function Badge({ state, children }: { state: string; children?: ComponentChildren }): JSX.Element {
  const isUnknown = useContext(Disconnected) && toneOf(state) === "busy";
  if (isUnknown) return <span class="badge warn">disconnected</span>;
  return <span class={`badge ${toneOf(state)}`}>{children ?? wordsFor(state)}</span>;
}

export const stateOfTask = ({ judging, status }: TaskView): string => (judging ? "gates running" : status);

export function ProgressBar({ done, total }: { done: number; total: number }): JSX.Element {
  return (
    <span class="progress">
      <progress value={done} max={total || 1} aria-label={`${done} of ${total}`} />
      {done}/{total}
    </span>
  );
}

/** One click selects all of it. */
export function Command({ text }: { text?: string }): JSX.Element | null {
  return text ? <code class="command">{text}</code> : null;
}

export function Title({ text }: { text: string }): JSX.Element {
  useEffect(() => {
    document.title = `${text} · specproof`;
  }, [text]);
  return <h1>{text}</h1>;
}

export function Section(props: { title: string; count?: number; children: ComponentChildren }): JSX.Element {
  return (
    <section>
      <h2>
        {props.title} <span class="dim">{props.count}</span>
      </h2>
      {props.children}
    </section>
  );
}

export function Problems({ list = [] }: { list?: Diagnostic[] }): JSX.Element {
  return (
    <>
      {list.map(({ severity, file, line, message, fix }) => (
        <p class={`notice ${severity === "error" ? "bad" : "warn"}`} role="alert">
          {file && <code>{line ? `${file}:${line}` : file} </code>}
          {message}
          {fix && <span class="sub">Fix: {fix}</span>}
        </p>
      ))}
    </>
  );
}

export function wordsFor(state: string): string {
  return state.toLowerCase().replace(/[_-]/g, " ");
}

/** A sprint's steps, led by its planner, which the journal lists as a step only until the plan is known. */
export function stepsOf({ attempts }: RunView, task: TaskView): StepView[] {
  const asked = attempts.filter((attempt) => attempt.task === task.id && attempt.step === 0).length;
  if (asked === 0 || task.steps.some(({ id }) => id === 0)) return task.steps;
  return [
    { id: 0, type: "planning", description: "Plan the sprint", dependsOn: [], status: "completed", attempts: asked },
    ...task.steps.map((step) => (step.dependsOn.length > 0 ? step : { ...step, dependsOn: [0] })),
  ];
}
