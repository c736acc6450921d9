export interface Span {
  task: string;
  start: number;
  end: number;
}

/** A longer silence is taken for the wait before a run was resumed. */
const longestPause = 60_000;

/** Spans in order, on a clock that starts at `origin` and skips long pauses. Those that overlap in a task get lanes. */
export function placeSpans<Given extends Span>(spans: Given[], origin: number) {
  const lanesOf = new Map<string, number[]>();
  let reached = origin;
  let skipped = 0;
  const placed = spans
    .toSorted((a, b) => a.start - b.start)
    .map((span) => {
      if (span.start - reached > longestPause) skipped += span.start - reached;
      reached = Math.max(reached, span.end);
      const lanes = lanesOf.get(span.task) ?? [];
      const free = lanes.findIndex((end) => end <= span.start);
      const lane = free < 0 ? lanes.length : free;
      lanes[lane] = span.end;
      lanesOf.set(span.task, lanes);
      return { ...span, lane, offset: span.start - origin - skipped };
    });
  return { placed, skipped, length: Math.max(1, reached - origin - skipped) };
}
