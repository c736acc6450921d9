import { hashOf } from "../../../formats/hash-of.js";
import type { Plan, Step } from "../../../formats/plan/plan-schema.js";
import { pathInside } from "../../../workspace/project-path.js";

/** A step with its place in the plan worked out. */
export interface LinkedStep extends Step {
  /** The one name of its target, however the plan spells it. */
  file: string | undefined;
  needs: number[];
  /** The step that writes the same file just before it. */
  after: number[];
  /** For each LOAD file, the ancestors that write it, latest first. */
  loadWriters: ReadonlyMap<string, Lineage>;
  hash: string;
}

interface Lineage {
  id: number;
  position: number;
  previous: Lineage | undefined;
}

export function filesMarked(plan: Plan, mark: "LOAD" | "REFERENCE"): string[] {
  return Object.keys(plan.context.files_context).filter((file) => plan.context.files_context[file] === mark);
}

export function loadedFiles(plan: Plan, folder: string): string[] {
  return [...new Set(filesMarked(plan, "LOAD").flatMap((file) => pathInside(folder, file) ?? []))];
}

/** The steps of a checked plan, by id, each after all that it waits for. */
export function linkSteps(plan: Plan, folder: string): Map<number, LinkedStep> {
  const loaded = new Set(loadedFiles(plan, folder));
  const { objective, constraints, files_context } = plan.context;
  const contextHash = hashOf(JSON.stringify([objective, constraints, files_context]));
  const ordered = orderWriters(
    plan.steps.map((step) => ({
      ...step,
      needs: [...new Set(step.depends_on)],
      file: step.file_output === undefined ? undefined : pathInside(folder, step.file_output),
    })),
  );

  const linked = new Map<number, LinkedStep>();
  const lastWriter = new Map<string, Lineage>();
  const leftBy = new Map<number, ReadonlyMap<string, Lineage>>();
  for (const [position, step] of ordered.entries()) {
    const previous = step.file === undefined ? undefined : lastWriter.get(step.file);
    const after = previous ? [previous.id] : [];
    const loadWriters = latestOf([...step.needs, ...after].flatMap((id) => leftBy.get(id) ?? []));
    const asked = [contextHash, step.type, step.prompt, step.file, step.validation];
    const hash = hashOf(JSON.stringify([asked, step.needs.map((id) => linked.get(id)?.hash)])).slice(0, 16);
    linked.set(step.id, { ...step, after, loadWriters, hash });

    leftBy.set(step.id, loadWriters);
    if (step.file === undefined) continue;
    const lineage = { id: step.id, position, previous };
    lastWriter.set(step.file, lineage);
    if (loaded.has(step.file)) leftBy.set(step.id, new Map(loadWriters).set(step.file, lineage));
  }
  return linked;
}

function latestOf(views: ReadonlyMap<string, Lineage>[]): ReadonlyMap<string, Lineage> {
  if (views.length === 1 && views[0]) return views[0];
  const latest = new Map<string, Lineage>();
  for (const view of views) {
    for (const [file, writer] of view)
      if (writer.position > (latest.get(file)?.position ?? -1)) latest.set(file, writer);
  }
  return latest;
}

interface Writer {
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
