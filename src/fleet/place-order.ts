import { planFileOf, storedPlan } from "../builders/plan/plan-builder.js";
import { error, Refusal } from "../formats/diagnostic.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { readEntries } from "../journal/read-journal.js";
import { taskOf } from "../journal/run-state.js";
import { markOrder, refsOf } from "../sprints/fleet-refs.js";
import { SpecBranch } from "../sprints/spec-branch.js";
import type { SpecRun } from "../sprints/spec-run.js";
import { isAncestor } from "../workspace/commit-tree.js";
import { resolveCommit } from "../workspace/git.js";
import { readTextIfPresent } from "../workspace/read-text.js";
import { type Order, orderSchema, type PlacedOrder } from "./order.js";
import { loadDocument, type Move, type Remote, storeDocument } from "./remote.js";
import { entriesAbout, packBlobs, packWork, type SprintState } from "./sprint-state.js";

/** One push names every sprint on its command line, and one history holds them all. */
const mostSprints = 500;

/** The order that a fleet has for this spec, if it has one. */
export async function findOrder(root: string, remote: Remote, specId: string): Promise<PlacedOrder | undefined> {
  const { order, branch } = refsOf(specId);
  const refs = await remote.fetch([order, branch]);
  const [commit, tip] = [refs.get(order), refs.get(branch)];
  // Another clone has followed our order to its end, and cleared it away.
  if (commit === undefined && tip !== undefined && (await resolveCommit(root, order))) {
    await (await SpecBranch.open(root, specId, { fromHead: false })).catchUp(tip);
  }
  await markOrder(root, specId, commit);
  return commit === undefined ? undefined : { ...(await loadDocument(root, commit, orderSchema)), commit };
}

/** Where the remote has the branch. It may be moved from there only if no commit is lost by that. */
export async function checkRemoteBranch(
  root: string,
  remote: Remote,
  specId: string,
  branch: SpecBranch,
  open: Sprint[],
): Promise<string | undefined> {
  if (open.length > mostSprints) {
    const message = `a fleet takes ${mostSprints} sprints of a spec at most, and this has ${open.length}`;
    throw new Refusal(error("too_many_sprints", message, { fix: "split the spec" }));
  }
  const { branch: ref } = refsOf(specId);
  const theirs = (await remote.fetch([ref])).get(ref);
  if (theirs === undefined) return undefined;
  for (const keeper of [branch.tip, ref, branch.shelf]) if (await isAncestor(root, theirs, keeper)) return theirs;
  const fix = `to carry on from them: git fetch <remote> ${branch.name}:${branch.name}; else delete that branch there`;
  throw new Refusal(error("remote_ahead", `the remote's ${branch.name} has commits that yours lacks`, { fix }));
}

/** Puts on the remote, at once, the branch, the order, and a state of each open sprint as far as it has come. */
export async function placeOrder(
  run: SpecRun,
  remote: Remote,
  branch: Omit<Move, "ref"> & { to: string },
  sprints: Sprint[],
  open: Sprint[],
): Promise<PlacedOrder> {
  const { root, journal, spec, planned, tests, hint, testsChanged } = run;
  const {
    runId,
    spent: { milliseconds, ...spent },
  } = journal.run;
  const { minutes, ...budget } = run.budget;
  const order: Order = {
    ...{ runId, spec, planned, sprints, tests, hint, testsChanged, budget, spent },
    builder: run.wish.builder === "auto" ? undefined : run.wish.builder,
    allowChange: run.allowChange,
    deep: run.gates.deep,
    offline: run.gates.offline,
    open: open.map(({ id }) => id),
    tip: branch.to,
    landed: [...run.landed],
    milliseconds: minutes && Math.max(1, Math.round(minutes * 60_000 - milliseconds)),
  };
  // The time makes each order a commit of its own, and so a workflow of its own.
  const commit = await storeDocument(root, { ...order, placedAt: new Date() }, branch.to);
  const refs = refsOf(spec.specId);
  const moves: Move[] = [
    { ...branch, ref: refs.branch },
    { ref: refs.order, from: undefined, to: commit },
  ];
  const all = readEntries(root, runId);
  for (const sprint of open) {
    const entries = entriesAbout(sprint.id, all);
    const state: SprintState = {
      entries,
      blobs: packBlobs(journal.blobs, entries),
      plan: storedPlan(root, sprint) && readTextIfPresent(root, planFileOf(sprint)),
      work: await packWork(root, journal, sprint.id),
      spent: { tokens: 0, usd: 0 },
    };
    const parent = (state.work && taskOf(journal.run, sprint.id).start) ?? branch.to;
    const to = await storeDocument(root, state, parent, state.work);
    moves.push({ ref: refs.state(sprint.id), from: undefined, to });
  }
  // This push publishes the user's own commits, so their pre-push hook has its say.
  await remote.push(moves, { hooks: true });
  await markOrder(root, spec.specId, commit);
  return { ...order, commit };
}
