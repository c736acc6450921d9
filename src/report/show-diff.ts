// The board runs this in a browser, so it may import types alone.
import type { FileDiff } from "./report-document.js";

export interface DiffLine {
  text: string;
  kind: "added" | "removed" | "same" | "hunk" | "remark";
  /** In the file as the change leaves it, which is what a concern cites. */
  number?: number;
}

const kinds: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "same", "!": "remark" };

export function numberLines(hunks: string): DiffLine[] {
  let next = 0;
  return hunks.split("\n").map((text) => {
    const kind = kinds[text.charAt(0)] ?? "hunk";
    if (text.startsWith("@@")) next = Number(/\+(\d+)/.exec(text)?.[1]);
    return { text, kind, number: kind === "added" || kind === "same" ? next++ : undefined };
  });
}

/** `new, +3 −0`. */
export function describeChange({ change, hunks }: FileDiff): string {
  const counts = hunks && `+${hunks.match(/\n\+/g)?.length ?? 0} −${hunks.match(/\n-/g)?.length ?? 0}`;
  return [change, counts].filter(Boolean).join(", ");
}

const [maxOpenFiles, maxOpenLines] = [12, 150];

/** A short diff among few starts open, and so does one with a remark. */
export function startsOpen({ hunks }: FileDiff, files: number): boolean {
  return (files <= maxOpenFiles && hunks.split("\n").length <= maxOpenLines) || hunks.includes("\n!");
}
