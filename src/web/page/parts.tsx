import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Diagnostic } from "../../formats/diagnostic.js";
import { toneOf, wordsFor } from "./tone-of.js";

export function Badge({ state, children }: { state: string; children?: ComponentChildren }): JSX.Element {
  return <span class={`badge ${toneOf(state)}`}>{children ?? wordsFor(state)}</span>;
}

export function Progress({ done, total }: { done: number; total: number }): JSX.Element {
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
