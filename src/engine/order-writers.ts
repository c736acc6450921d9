export interface Writer {
  id: number;
  needs: readonly number[];
  file: string | undefined;
}

/**
 * Sorts steps so that each follows those that it needs, and writers of one file keep their plan order
 * unless the dependencies rule that out.
 */
export function orderWriters<Step extends Writer>(steps: readonly Step[]): Step[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const queues = new Map<string | undefined, Step[]>();
  for (const step of steps.toReversed()) {
    if (step.file === undefined) continue;
    if (!queues.has(step.file)) queues.set(step.file, []);
    queues.get(step.file)?.push(step);
  }
  const needs = new Map(steps.map((step) => [step, step.needs.flatMap((id) => byId.get(id) ?? []).reverse()]));
  const placed = new Set<Step>();

  function firstUnplaced(queue: Step[] = []): Step | undefined {
    for (let step = queue.at(-1); step && placed.has(step); step = queue.at(-1)) queue.pop();
    return queue.at(-1);
  }

  for (const first of steps) {
    const path = placed.has(first) ? [] : [first];
    const onPath = new Set(path);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const need = firstUnplaced(needs.get(step));
      const blocker = need ?? firstUnplaced(queues.get(step.file));
      if (blocker && !onPath.has(blocker)) {
        path.push(blocker);
        onPath.add(blocker);
        continue;
      }
      // Nothing blocks it, or the wait is circular. Then the nearest step that waits only for plan order goes first.
      for (let top = path.pop(); top; top = path.pop()) {
        onPath.delete(top);
        if (firstUnplaced(needs.get(top))) continue;
        placed.add(top);
        break;
      }
    }
  }
  return [...placed];
}
