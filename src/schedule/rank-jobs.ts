/** A step of a plan, or a sprint of a spec. The jobs of a schedule form no cycle. */
export interface ScheduledJob<Id> {
  id: Id;
  /** Jobs that must complete first. */
  needs: readonly Id[];
  /** Jobs that must end first, however they end. */
  after?: readonly Id[];
}

/** Which ready job starts first. Ties go to the one listed first. */
export type JobOrder = "longest-chain" | "listed";

/** A job among jobs sorted by priority. Other jobs are given by their place in that order. */
export interface RankedJob<Id> {
  id: Id;
  needs: number[];
  predecessors: number;
  successors: number[];
}

interface Vertex<Id> {
  job: ScheduledJob<Id>;
  before: Vertex<Id>[];
  next: Vertex<Id>[];
  chain: number;
  rank: number;
}

export function rankJobs<Id>(jobs: readonly ScheduledJob<Id>[], priority: JobOrder): RankedJob<Id>[] {
  const vertices = jobs.map((job): Vertex<Id> => ({ job, before: [], next: [], chain: 0, rank: 0 }));
  const byId = new Map(vertices.map((vertex) => [vertex.job.id, vertex]));
  const find = (ids: Iterable<Id>): Vertex<Id>[] => [...new Set(ids)].flatMap((id) => byId.get(id) ?? []);
  for (const vertex of vertices) {
    vertex.before = find([...vertex.job.needs, ...(vertex.job.after ?? [])]);
    for (const earlier of vertex.before) earlier.next.push(vertex);
  }

  measureChains(vertices);
  if (priority === "longest-chain") vertices.sort((a, b) => b.chain - a.chain);
  for (const [rank, vertex] of vertices.entries()) vertex.rank = rank;
  return vertices.map(({ job, before, next }) => ({
    id: job.id,
    needs: find(job.needs).map(({ rank }) => rank),
    predecessors: before.length,
    successors: next.map(({ rank }) => rank),
  }));
}

/** Walks back from the jobs that nothing waits for. */
function measureChains<Id>(vertices: Vertex<Id>[]): void {
  const unmeasured = new Map(vertices.map((vertex) => [vertex, vertex.next.length]));
  const measured = vertices.filter(({ next }) => next.length === 0);
  for (const vertex of measured) {
    for (const earlier of vertex.before) {
      earlier.chain = Math.max(earlier.chain, vertex.chain + 1);
      const left = (unmeasured.get(earlier) ?? 0) - 1;
      unmeasured.set(earlier, left);
      if (left === 0) measured.push(earlier);
    }
  }
  if (measured.length < vertices.length) throw new Error("the jobs of a schedule form a cycle");
}
