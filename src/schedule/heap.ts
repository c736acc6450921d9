/** An immutable min-heap of numbers (a leftist tree). Each change shares all but O(log n) of the old one. */
export type Heap = { top: number; rank: number; left: Heap; right: Heap } | undefined;

export function push(heap: Heap, value: number): Heap {
  return merge(heap, { top: value, rank: 1, left: undefined, right: undefined });
}

export function withoutTop(heap: NonNullable<Heap>): Heap {
  return merge(heap.left, heap.right);
}

function merge(a: Heap, b: Heap): Heap {
  if (!a || !b) return a ?? b;
  if (b.top < a.top) return merge(b, a);
  const merged = merge(a.right, b);
  const [left, right] = (a.left?.rank ?? 0) >= (merged?.rank ?? 0) ? [a.left, merged] : [merged, a.left];
  return { top: a.top, rank: (right?.rank ?? 0) + 1, left, right };
}
