import type { JSX } from "preact";
import { counted } from "./figures.js";

/** Control characters, and the marks that reorder text, could make code look like other code. */
const unseen = /[^\P{Cc}\t\n\r]|[\u202A-\u202E\u2066-\u2069]/gu;
const spelledOut = (text: string): string =>
  text.replace(unseen, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

const lineClasses: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Text({ name, text, open }: { name: string; text: string; open?: boolean }): JSX.Element {
  return (
    <details open={open}>
      <summary>
        {name} <span class="dim">{counted(text.length, "character")}</span>
      </summary>
      <pre>{spelledOut(text)}</pre>
    </details>
  );
}

export function Diff({ diff }: { diff: string }): JSX.Element {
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
