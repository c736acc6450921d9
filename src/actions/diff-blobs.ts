import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { BlobStore } from "../journal/blob-store.js";
import type { Write } from "../journal/events.js";

/** Finding the shortest diff is quadratic in its length. Past this, the file is shown as replaced. */
const maxEditLength = 1000;

/** The hunks of a unified diff for one write, with no file header. */
export function diffBlobs(blobs: BlobStore, { before, after }: Pick<Write, "before" | "after">): string {
  const [old, now] = [before ? blobs.text(before.blob) : "", blobs.text(after)];
  const hunks = structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength })?.hunks ?? [replace(old, now)];
  const range = (start: number, lines: number): string => `${lines === 0 ? start - 1 : start},${lines}`;
  return hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ])
    .join("\n");
}

function replace(old: string, now: string): StructuredPatchHunk {
  const marked = (mark: string, text: string): string[] =>
    text === ""
      ? []
      : text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line);
  const [removed, added] = [marked("-", old), marked("+", now)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] };
}
