import { conductRun, type RunEnd } from "../engine/conduct-run.js";
import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { isDone, type Verdict } from "../formats/verdict.js";
import { latestRunOf, type RunSubject } from "../journal/find-run.js";
import { withRunLock } from "../journal/lock-run.js";
import { listRunIds, readRun } from "../journal/read-journal.js";
import { checkReadiness } from "./check-readiness.js";
import { clarificationGate } from "./clarification-gate.js";
import { concludeSpec } from "./conclude-spec.js";
import { findSpec, type SpecFile } from "./find-spec.js";
import { followOrder, type OpenFleet } from "./fleet/follow-order.js";
import { refuseIfOnFleet } from "./fleet/mark-order.js";
import type { StandingOrder } from "./fleet/order.js";
import { checkRemoteBranch, findOrder, placeOrder } from "./fleet/place-order.js";
import { Remote } from "./fleet/remote.js";
import { landedSprints } from "./landed-sprints.js";
import { listSprints } from "./list-sprints.js";
import { loadSprints } from "./load-sprints.js";
import { runSprints } from "./run-sprints.js";
import { SpecBranch } from "./spec-branch.js";
import type { SpecRun, SpecSetting } from "./spec-run.js";
import { updateSpec } from "./update-spec.js";

/** Runs or resumes a spec. While the clarification gate is shut there is no run, only the reasons. */
export async function runSpec(
  setting: SpecSetting,
  specFile: SpecFile,
): Promise<RunEnd | { run?: undefined; diagnostics: Diagnostic[] }> {
  const waiting = clarificationGate(specFile);
  if (waiting.length > 0 && !setting.fleet?.cancel) return { diagnostics: waiting };

  const { root } = setting;
  const { specId } = specFile.spec;
  const subject = { kind: "spec", subject: specId, file: specFile.file } as const;
  return withRunLock(root, subject, async () => {
    const fleet = setting.fleet && { ...setting.fleet, remote: new Remote(root, setting.fleet.remote) };
    const order = fleet && (await findOrder(root, fleet.remote, specId));
    if (fleet && order) return attach(setting, subject, specFile, fleet, order);
    if (fleet?.cancel) throw new Refusal(error("run_not_found", `the fleet has no run of ${specId} to cancel`));
    await refuseIfOnFleet(root, specId);
    return begin(setting, subject, specFile, fleet);
  });
}

async function begin(
  setting: SpecSetting,
  subject: RunSubject,
  specFile: SpecFile,
  fleet?: OpenFleet,
): Promise<RunEnd> {
  const { root, again = false } = setting;
  const { file, subject: specId } = subject;
  const branch = await SpecBranch.open(root, specId, { fromHead: again });
  const { sprints, diagnostics: notes } = loadSprints(root, specFile, { write: true });
  // Loading the sprints may have raised its version and listed them.
  const { spec } = findSpec(root, file);
  const landed = await landedSprints(root, specId, branch.tip);
  const open = sprints.filter(({ id, inputHash }) => landed.get(id)?.inputHash !== inputHash);
  const from = fleet && open.length > 0 ? await checkRemoteBranch(root, fleet.remote, specId, branch, open) : undefined;
  const tests = open.length > 0 ? await checkReadiness(setting, branch, open, notes) : {};

  if (again) notes.push(...(await startOver(branch, sprints.length - open.length)));

  const start = { ...subject, title: spec.title, branch: branch.name };
  return conductRun(
    clocked(setting),
    start,
    again ? undefined : latestRunOf(root, subject),
    async (journal, diagnostics) => {
      diagnostics.push(...notes);
      const run = { ...setting, spec, journal, tests, landed };
      await listSprints(run, sprints, open);
      if (open.length === 0) return finish(run, branch, diagnostics);
      setSpecStatus(root, file, "in-progress");
      const order = fleet && (await placeOrder(run, fleet.remote, { from, to: branch.tip }, sprints, open));
      const stop = await (fleet && order
        ? followOrder(run, branch, fleet, order, open)
        : runSprints(run, branch, open));
      return stop ?? finish(run, branch, diagnostics);
    },
  );
}

/** The order says what is being built, whatever has become of the spec's files since. */
async function attach(
  setting: SpecSetting,
  subject: RunSubject,
  specFile: SpecFile,
  fleet: OpenFleet,
  order: StandingOrder,
): Promise<RunEnd> {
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
  const start = { ...subject, title: spec.title, branch: branch.name, runId };
  return conductRun(clocked(setting), start, previous, async (journal, diagnostics) => {
    if (setting.hint !== order.hint && setting.hint !== undefined) {
      const fix = "stop it with --cancel, and run it again";
      diagnostics.push(warning("hint_unused", "a run that the fleet already has takes no new hint", { fix }));
    }
    const run = { ...setting, spec, journal, tests, landed: new Map(order.landed), hint: order.hint };
    // The order was placed from another clone.
    if (journal.run.tasks.size === 0) await listSprints(run, sprints, open);
    return (await followOrder(run, branch, fleet, order, open)) ?? finish(run, branch, diagnostics);
  });
}

/** A fleet keeps its own time, since it works on while no client does. */
function clocked(setting: SpecSetting): SpecSetting {
  return setting.fleet ? { ...setting, budget: {} } : setting;
}

function finish(run: SpecRun, branch: SpecBranch, diagnostics: Diagnostic[]): Promise<Verdict> {
  const { tasks, file } = run.journal.run;
  if ([...tasks.values()].every(({ end }) => isDone(end?.verdict))) setSpecStatus(run.root, file, "completed");
  return concludeSpec(run, branch, diagnostics);
}

/** Clears the branch, and says what became of earlier work. `applied` sprints are in the user's own history, and stay. */
async function startOver(branch: SpecBranch, applied: number): Promise<Diagnostic[]> {
  const notes: Diagnostic[] = [];
  const shelved = await branch.shelve();
  if (shelved)
    notes.push(warning("branch_restarted", `${branch.name} starts over; its commits are kept as ${shelved}`));
  if (applied > 0) {
    const message = `--again does not rebuild sprints that are already on your branch (${applied} of them)`;
    notes.push(warning("already_applied", message, { fix: "git revert their commits, and run this again" }));
  }
  return notes;
}

function setSpecStatus(root: string, file: string, status: "in-progress" | "completed"): void {
  if (findSpec(root, file).spec.status !== status) updateSpec(root, file, [{ path: ["status"], value: status }]);
}
