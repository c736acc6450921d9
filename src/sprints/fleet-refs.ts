import { error, Refusal } from "../formats/diagnostic.js";
import { resolveCommit, updateRef } from "../workspace/git.js";
import { branchOf } from "./landed-sprints.js";

/** A spec's refs on the remote. All but the branch exist only while an order stands. */
export function refsOf(specId: string) {
  const folder = `refs/specproof/fleet/${specId}`;
  return {
    branch: `refs/heads/${branchOf(specId)}`,
    order: `${folder}/order`,
    state: (sprint: string): string => `${folder}/sprints/${sprint}`,
    all: `${folder}/*`,
  };
}

/** A local ref remembers that a fleet has the spec, so that a command with no word of that fleet can tell. */
export function markOrder(root: string, specId: string, commit: string | undefined): Promise<void> {
  const { order } = refsOf(specId);
  return updateRef(root, commit ? [order, commit] : ["-d", order]);
}

export async function refuseIfOnFleet(root: string, specId: string): Promise<void> {
  const { order } = refsOf(specId);
  if ((await resolveCommit(root, order)) === undefined) return;
  const fix = `add --temporal <address> to run, to follow it, and --cancel too, to stop it. If that fleet is gone: git update-ref -d ${order}`;
  throw new Refusal(error("run_on_fleet", `${specId} was given to a fleet, which may still be at work on it`, { fix }));
}
