import { error, Refusal, warning } from "../formats/diagnostic.js";
import { listRunIds, readRun } from "../journal/read-journal.js";
import { conductRun, type RunEnd } from "../runs/conduct-run.js";
import { endSpec, listSprints } from "../sprints/end-spec.js";
import type { SpecFile } from "../sprints/find-spec.js";
import { loadSprints } from "../sprints/load-sprints.js";
import { SpecBranch } from "../sprints/spec-branch.js";
import type { Fleet, SpecSetting } from "../sprints/spec-run.js";
import { followOrder, type OpenFleet } from "./follow-order.js";
import type { PlacedOrder } from "./order.js";
import { checkRemoteBranch, findOrder, placeOrder } from "./place-order.js";
import { Remote } from "./remote.js";
import type { FleetAddress } from "./ticket.js";

/** The fleet behind a dispatcher and a git remote. */
export function openFleet(address: FleetAddress): Fleet {
  const reach = (root: string): OpenFleet => ({ ...address, remote: new Remote(root, address.remote) });
  return {
    cancel: address.cancel,

    async rejoin(setting, specFile) {
      const { specId } = specFile.spec;
      const fleet = reach(setting.root);
      const order = await findOrder(setting.root, fleet.remote, specId);
      if (order) return attach(setting, specFile, fleet, order);
      if (fleet.cancel) throw new Refusal(error("run_not_found", `the fleet has no run of ${specId} to cancel`));
      return undefined;
    },

    async prepare(root, specId, branch, open) {
      const fleet = reach(root);
      const from = await checkRemoteBranch(root, fleet.remote, specId, branch, open);
      return async (run, sprints) => {
        const order = await placeOrder(run, fleet.remote, { from, to: branch.tip }, sprints, open);
        return followOrder(run, branch, fleet, order, open);
      };
    },
  };
}

/** The order says what is being built, whatever has become of the spec's files since. */
async function attach(setting: SpecSetting, specFile: SpecFile, fleet: OpenFleet, order: PlacedOrder): Promise<RunEnd> {
  const { root } = setting;
  const { spec, tests, runId } = order;
  if (setting.again) {
    const fix = "stop it first, with --cancel in place of --again";
    throw new Refusal(error("run_on_fleet", `the fleet already has a run of ${spec.specId}`, { fix }));
  }
  const branch = await SpecBranch.open(root, spec.specId, { fromHead: false });
  const here = new Map(loadSprints(root, specFile, { write: true }).sprints.map((sprint) => [sprint.id, sprint]));
  const sprints = order.sprints.map((sprint) => ({ ...sprint, contractFile: here.get(sprint.id)?.contractFile }));
  const open = sprints.filter(({ id }) => order.open.includes(id));

  const previous = listRunIds(root).includes(runId) ? readRun(root, runId) : undefined;
  const start = {
    kind: "spec" as const,
    subject: specFile.spec.specId,
    file: specFile.file,
    title: spec.title,
    branch: branch.name,
    runId,
  };
  return conductRun({ ...setting, budget: {} }, start, previous, async (journal, diagnostics) => {
    if (setting.hint !== order.hint && setting.hint !== undefined) {
      const fix = "stop it with --cancel, and run it again";
      diagnostics.push(warning("hint_unused", "a run that the fleet already has takes no new hint", { fix }));
    }
    const run = { ...setting, spec, journal, tests, landed: new Map(order.landed), hint: order.hint };
    // The order was placed from another clone.
    if (journal.run.tasks.size === 0) await listSprints(run, sprints, open);
    return (await followOrder(run, branch, fleet, order, open)) ?? endSpec(run, branch, diagnostics);
  });
}
