import type { Picture } from "../formats/picture.js";
import type { Tone } from "./view-verdict.js";
import { toneOf } from "./view-verdict.js";

/** A report before it has a format. Every string in it is plain text, which the renderers escape. */
export interface ReportDocument {
  title: string;
  verdict: Mark;
  summary: string;
  facts: [name: string, value: string][];
  sections: ReportSection[];
}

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

export interface ReportGraph {
  title: string;
  nodes: { id: string; label: string; status: Mark; dependsOn: string[] }[];
}

export interface FileDiff {
  file: string;
  /** What its lines do not say: that it is new, deleted, renamed or not shown. */
  change?: string;
  /** Whose change it is, and what became of it. */
  note: string;
  /** A line that starts with "!" is a remark on the one above it. */
  hunks: string;
}

/** What one browser test last saw. */
export interface PageViews {
  criterion: Cell;
  test: string;
  views: { caption: string; picture?: Picture }[];
}

export interface Row {
  cells: Cell[];
  /** Kept first when not every row fits. */
  urgent?: boolean;
}

/** A section with no items is left out, unless it has a `lead`. */
export type ReportSection = {
  title: string;
  lead?: string;
  /** What a section that opens on demand shows until then. */
  folded?: string;
} & (
  | { kind: "table"; head: string[]; items: Row[] }
  | { kind: "list"; items: Cell[] }
  | { kind: "graphs"; items: ReportGraph[] }
  | { kind: "pages"; items: PageViews[] }
  | { kind: "diffs"; items: FileDiff[] }
);

export function markOf(status: string): Mark {
  return { text: status.replaceAll("_", " "), tone: toneOf(status) };
}
