import { keepPlan, planFileOf, storedPlan } from "../../builders/plan/plan-builder.js";
import { writeStatus } from "../../engine/write-status.js";
import type { Sprint } from "../../formats/sprint/sprint.js";
import { readEntries } from "../../journal/read-journal.js";
import { taskOf } from "../../journal/run-state.js";
import { writeRunFolder } from "../../journal/write-run-folder.js";
import { markEnd, markSprint } from "../end-sprint.js";
import type { SpecBranch } from "../spec-branch.js";
import type { SpecRun } from "../spec-run.js";
import type { StandingOrder } from "./order.js";
import { entriesAbout, type Parcel, parcelSchema, unpackEntries } from "./parcel.js";
import { type Remote, refsOf } from "./remote.js";
import { loadDocument } from "./store-document.js";

export interface Collected {
  /** The spec's refs on the remote. */
  refs: Map<string, string>;
  parcels: Map<string, Omit<Parcel, "entries" | "blobs">>;
}

/** Gives a function that brings the branch, journal, plans and contracts here up to what the workers have pushed. */
export function workCollector(
  run: SpecRun,
  branch: SpecBranch,
  remote: Remote,
  order: StandingOrder,
  open: Sprint[],
): () => Promise<Collected> {
  const { root, journal } = run;
  const names = refsOf(order.spec.specId);
  const parcels: Collected["parcels"] = new Map();
  const read = new Map<string, string>();
  const written = readEntries(root, journal.run.runId);
  const known = new Map(open.map(({ id }) => [id, entriesAbout(id, written).length]));

  function take(sprint: Sprint, parcel: Parcel): void {
    const { entries, blobs, ...rest } = parcel;
    parcels.set(sprint.id, rest);
    // A plan that is here already may have been edited since, and stays.
    if (parcel.plan !== undefined && !storedPlan(root, sprint)) keepPlan(run, sprint, parcel.plan);
    const before = known.get(sprint.id) ?? 0;
    unpackEntries(journal, sprint.id, parcel, before);
    known.set(sprint.id, Math.max(before, entries.length));
    const task = taskOf(journal.run, sprint.id);
    if (task.end && task.end.verdict !== "BLOCKED") {
      markEnd(root, sprint, task.end.commit !== undefined);
      writeRunFolder(root, journal.run, [task]);
    } else if (entries.length > before) {
      markSprint(root, sprint, "in-progress");
      writeStatus(root, planFileOf(sprint), "in_progress");
    }
  }

  return async () => {
    const refs = await remote.fetch([names.branch, names.all]);
    const tip = refs.get(names.branch);
    if (tip !== undefined && tip !== order.tip) await branch.catchUp(tip);
    if (refs.get(names.order) !== order.commit) return { refs: new Map(), parcels };
    for (const sprint of open) {
      const commit = refs.get(names.parcel(sprint.id));
      if (commit === undefined || commit === read.get(sprint.id)) continue;
      take(sprint, await loadDocument(root, commit, parcelSchema));
      read.set(sprint.id, commit);
    }
    return { refs, parcels };
  };
}
