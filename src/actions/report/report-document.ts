/** A report before it has a format. Every string in it is plain text, which the renderers escape. */
export interface ReportDocument {
  title: string;
  verdict: Mark;
  summary: string;
  facts: [name: string, value: string][];
  sections: Section[];
}

export type Tone = "good" | "warn" | "bad" | "busy" | "quiet";

export interface Mark {
  text: string;
  tone: Tone;
}

export interface Cell {
  /** A status, shown before the text. */
  mark?: Mark;
  text?: string;
  /** Shown small, below the text. */
  note?: string;
}

export interface Graph {
  title: string;
  nodes: { id: string; label: string; status: Mark; dependsOn: string[] }[];
}

export interface FileDiff {
  file: string;
  /** Whose change it is, and what became of it. */
  note: string;
  hunks: string;
}

export interface Row {
  cells: Cell[];
  /** Kept first when not every row fits. */
  urgent?: boolean;
}

/** A section with no items is left out, unless it has a `lead`. */
export type Section = { title: string; lead?: string } & (
  | { kind: "table"; head: string[]; items: Row[] }
  | { kind: "list"; items: Cell[] }
  | { kind: "graphs"; items: Graph[] }
  | { kind: "diffs"; items: FileDiff[] }
);

const tones = {
  good: ["PASS", "proven", "completed", "passed", "accepted"],
  warn: ["DONE_WITH_CONCERNS", "BLOCKED", "WARN", "held", "untested", "skipped", "stopped", "interrupted"],
  bad: ["FAIL", "failed", "refused"],
  busy: ["running"],
};

/** A verdict, state or status in the colour that it has everywhere in a report. */
export function markOf(status: string): Mark {
  const tone = (["good", "warn", "bad", "busy"] as const).find((name) => tones[name].includes(status));
  return { text: status.replaceAll("_", " "), tone: tone ?? "quiet" };
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function countChanges(hunks: string): string {
  return `+${hunks.match(/\n\+/g)?.length ?? 0} −${hunks.match(/\n-/g)?.length ?? 0}`;
}
