import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { SprintCopy } from "../builders/builder.js";
import { type Environment, openEnvironment, placeOf } from "../environment/environment.js";
import { type Needs, withAddedNeeds } from "../environment/needs.js";
import { prepareDependencies } from "../environment/packages/install.js";
import type { Installs } from "../environment/packages/provide-installs.js";
import { disguiseFor } from "../environment/settings/disguise.js";
import { inTurn } from "../environment/shared-network.js";
import { Refusal } from "../formats/diagnostic.js";
import { listSome } from "../formats/figures.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Move } from "../journal/events.js";
import { type TaskState, taskOf, waitingOf } from "../journal/run-state.js";
import { readRules } from "../proof/gates/read-rules.js";
import { runMigrations } from "../proof/gates/run-gates.js";
import { carryFiles } from "../workspace/carry-files.js";
import { commitTree, treeOf } from "../workspace/commit-tree.js";
import { createCopy } from "../workspace/create-copy.js";
import { entriesOf, git, locateRepository, resolveCommit, topOf, updateRef } from "../workspace/git.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { createScratchFolder, removeFolder } from "../workspace/with-scratch-folder.js";
import { carryLanding, carryWork } from "./carry-work.js";
import { keepHandEdits } from "./keep-hand-edits.js";
import { Leftovers, listLeftovers, notesOn } from "./leftovers.js";
import type { SpecRun } from "./spec-run.js";
import { snapshotWork, sprintCopyOf } from "./unlanded-work.js";

export async function removeSprintCopy(copy: string): Promise<void> {
  await removeFolder(copy);
  rmSync(notesOn(copy), { force: true });
}

/** The project's folder in a copy of `start` that holds the sprint's work so far, so far as that still applies. */
export async function openSprintCopy(run: SpecRun, sprint: Sprint, start: string): Promise<string> {
  const { root, journal } = run;
  const task = taskOf(journal.run, sprint.id);
  const { prefix } = await locateRepository(root);
  const old = sprintCopyOf(root, journal.run.runId, task);
  const copy = sprintCopyOf(root, journal.run.runId, { id: task.id, start });
  const begin = (carried: boolean, moved?: Move): void =>
    journal.append({ type: "task_started", task: task.id, start, inputHash: sprint.inputHash, carried, moved });

  const base = existsSync(old) ? task.start : undefined;
  const kept = base && (await keepHandEdits(root, old, { ...task, start: base }));
  if (kept) run.gates.onNotice?.(kept);
  const sameInputs = task.inputHash === sprint.inputHash;
  if (base === start && sameInputs) {
    begin(true);
    return path.resolve(copy, prefix);
  }

  const tree = base && (await workIn(root, old, base));
  const goesOn = base && tree && sameInputs;
  const waiting = goesOn ? undefined : waitingOf(journal.run, sprint.id);
  const earlier = waiting && (await resolveCommit(root, waiting.commit)) ? waiting : undefined;
  const move = goesOn
    ? await carryWork(root, { base, tree, onto: start }, task.moved)
    : earlier && (await carryLanding(root, sprint, earlier, start));
  const hasConflicts = move !== undefined && move.conflicts.length > 0;
  // A plan's steps each write one file, so those in conflict are asked again, and the others keep their outputs.
  const hasOutputs = sameInputs && [...task.steps.values()].some(({ file, output }) => file && output);
  const carried = hasConflicts && hasOutputs && !move.revised ? undefined : move?.tree;
  const shelf = base && tree && (hasConflicts || !carried || earlier) && (await shelve(root, sprint, base, tree));
  if (shelf) run.gates.onNotice?.(`the work on "${task.title}" as it was is kept as ${shelf}`);
  if (move && !carried)
    run.gates.onNotice?.(`"${task.title}" conflicts in ${listSome(move.conflicts)}, which its plan writes anew`);

  // The journal never claims files that are not there: it forgets them before they go, and learns of them once made.
  await removeSprintCopy(copy);
  if (!carried || (earlier && (earlier.asked || !sameInputs))) begin(false);
  // A commit can be carried again after a kill, but no copy may hold conflicts that the journal knows nothing of.
  if (carried && earlier) begin(true, move);
  journal.onActivity?.({ kind: "stage", task: task.id, stage: "Making a copy of the project" });
  // Under a name of its own, since the git of a killed process may still be filling the last one.
  const fresh = await createScratchFolder();
  await createCopy(root, { tree: carried ?? start, commit: start, folder: fresh, dependencies: false });
  mkdirSync(path.dirname(copy), { recursive: true });
  renameSync(fresh, copy);
  if (carried && !earlier) {
    if (existsSync(notesOn(old))) copyFileSync(notesOn(old), notesOn(copy));
    begin(true, move);
  }
  if (old !== copy) await removeSprintCopy(old);
  return path.resolve(copy, prefix);
}

async function workIn(root: string, copy: string, base: string): Promise<string> {
  const folder = path.resolve(copy, (await locateRepository(root)).prefix);
  return snapshotTree(root, { folder, base, ignore: listLeftovers({ top: copy, folder }) });
}

/** Removes a sprint's copy, if it has one, once git keeps its work. */
export async function setAsideCopy(root: string, runId: string, task: TaskState): Promise<void> {
  const copy = sprintCopyOf(root, runId, task);
  if (!task.start || !existsSync(copy)) return;
  await keepHandEdits(root, copy, { ...task, start: task.start });
  await shelve(root, task, task.start, await workIn(root, copy, task.start));
  await removeSprintCopy(copy);
}

/** Work that cannot be carried whole may still be of use, so git keeps it. Gives the ref, if there was any work. */
async function shelve(root: string, { id }: { id: string }, base: string, tree: string): Promise<string | undefined> {
  if (tree === (await treeOf(root, base))) return undefined;
  const ref = `refs/specproof/shelved/${id}`;
  await updateRef(root, [
    "--create-reflog",
    ref,
    await commitTree(root, tree, base, `Unlanded work on ${id}\n`, { sign: false }),
  ]);
  return ref;
}

const longestCommandSeconds = 300;
const renewal = "(The services or variables changed, so this ran in a new environment, with empty databases.)";
const declaredIn = ({ services, examples }: Needs): unknown => [services, examples];

/** A sprint's copy as its builder gets it. `close` ends its environment, and leaves the files. */
export async function sprintCopyAt(
  { root, gates }: SpecRun,
  folder: string,
  start: string,
): Promise<SprintCopy & Pick<Environment, "close"> & { leftovers: Leftovers }> {
  const [repository, rules, listing] = await Promise.all([
    locateRepository(root),
    readRules(root, start),
    git(root, ["ls-tree", "-r", "-z", "--full-tree", start]),
  ]);
  const { carry } = rules;
  const copyTop = topOf(folder, repository);
  const site = { ...gates, root, folder };
  let installs: Installs | undefined;

  async function furnish(): Promise<void> {
    const tree = await snapshotTree(root, { folder, base: start });
    const prepared = await prepareDependencies(site, rules, { base: start, tree });
    const entries = entriesOf(listing);
    await carryFiles({
      root,
      repository,
      copyTop,
      entries,
      base: start,
      carry,
      disguise: disguiseFor(site),
      dependencies: prepared.borrows,
    });
    // If this fails, the builder's own install will say why.
    await prepared.furnish(folder);
    installs = prepared.installs;
  }

  const timeoutSeconds = Math.min(rules.timeoutSeconds, longestCommandSeconds);
  let environment: Environment | undefined;

  let current = { tree: start, needs: rules.needs };

  /** The environment for these files. It starts anew once they declare other services or variables, as the gates' will. */
  async function environmentFor(tree: string): Promise<{ opened: Environment; isRenewed: boolean }> {
    const needs = tree === current.tree ? current.needs : await needsOf(tree);
    const isRenewed = environment !== undefined && !isDeepStrictEqual(declaredIn(needs), declaredIn(current.needs));
    current = { tree, needs };
    if (environment?.isOpen() && !isRenewed) return { opened: environment, isRenewed };
    await (environment ? environment.close() : furnish());
    environment = await openEnvironment({ ...site, rules: { ...rules, needs }, installs });
    // If one fails, the builder's own tests will say so.
    await runMigrations(environment, rules, gates);
    return { opened: environment, isRenewed };
  }

  async function needsOf(tree: string): Promise<Needs> {
    try {
      return withAddedNeeds(rules.needs, (await readRules(root, tree)).needs);
    } catch (thrown) {
      // A file is half edited.
      if (thrown instanceof Refusal) return current.needs;
      throw thrown;
    }
  }

  const leftovers = new Leftovers({ root, top: copyTop, folder, start }, rules);

  async function exec(script: string): ReturnType<SprintCopy["exec"]> {
    const before = await snapshot();
    const { opened, isRenewed } = await environmentFor(before);
    const ended = await inTurn(await placeOf(site), () => opened.exec(script, { timeoutSeconds, leavesRunning: true }));
    const output = isRenewed ? `${renewal}\n${ended.output}` : ended.output;
    return { ...ended, output, ...(await leftovers.afterCommand(script, before, await snapshot())) };
  }

  let announced = "";

  async function snapshot(): Promise<string> {
    const { tree, guarded } = await snapshotWork({ root, folder, start }, repository, carry);
    if (guarded.length > 0 && `${guarded}` !== announced)
      gates.onNotice?.(`a builder may not change these files, so they are left as they were: ${listSome(guarded)}`);
    announced = `${guarded}`;
    return tree;
  }
  return { root, folder, start, furnish, exec, snapshot, leftovers, close: async () => environment?.close() };
}
