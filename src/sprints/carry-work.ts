import path from "node:path";
import { quote } from "shell-quote";
import type { SprintCopy } from "../builders/builder.js";
import { packageManagers } from "../environment/packages/index.js";
import { placeOfMigration } from "../environment/services/migrations.js";
import { plainLine } from "../formats/plain-text.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Move, Waiting } from "../journal/events.js";
import type { TaskState } from "../journal/run-state.js";
import { readPrompt } from "../models/read-prompt.js";
import type { Examination } from "../proof/judgement.js";
import { rebaseTree, treeOf, withFilesOf } from "../workspace/commit-tree.js";
import { entriesOf, git, locateRepository, resolveCommit } from "../workspace/git.js";
import { type Change, listChanges } from "../workspace/list-changes.js";
import { mergeTrees } from "../workspace/merge-trees.js";
import { shownName } from "../workspace/private-index.js";
import { proofsFolder } from "./find-spec.js";

const subjectsShown = 20;
const filesKept = 100;

/**
 * Carries the change from `base` to `tree` onto another commit. A file that conflicts holds both sides, for the builder
 * to settle; a lockfile is as `onto` has it, for its package manager. What an `earlier` move left open stays open.
 */
export async function carryWork(
  root: string,
  { base, tree, onto }: { base: string; tree: string; onto: string },
  earlier?: TaskState["moved"],
): Promise<Move | undefined> {
  const repository = await locateRepository(root);
  const clean = await rebaseTree(root, { base, tree, onto });
  const merged = clean
    ? { tree: clean, conflicts: [] }
    : await mergeTrees(
        repository,
        [base],
        [
          { id: onto, label: "specproof: landed" },
          { id: tree, label: "specproof: yours" },
        ],
      );
  if ("failure" in merged) return undefined;

  const conflicts = merged.conflicts.map((name) => path.posix.relative(`/${repository.prefix}`, `/${shownName(name)}`));
  const lockfiles = conflicts.filter(relockCommand);
  const untold = earlier && !earlier.seen ? earlier.conflicts : [];
  const [subjects, changes] = await Promise.all([
    git(root, ["log", "-z", "--no-show-signature", "--format=%s", `-${subjectsShown}`, `${base}..${onto}`, "--"]),
    listChanges(root, base, onto),
  ]);
  return {
    since: earlier?.since ?? base,
    tree: await withFilesOf(root, merged.tree, onto, lockfiles),
    subjects: entriesOf(subjects).reverse(),
    files: changes.slice(0, filesKept).map(({ file }) => file),
    conflicts: [...new Set([...untold, ...conflicts.filter((file) => !lockfiles.includes(file))])],
    lockfiles: [...new Set([...(earlier?.lockfiles ?? []), ...lockfiles])],
    revised: earlier?.revised,
  };
}

/** The same for a commit that a sprint once landed as, less the record of its proof, which is made anew. */
export async function carryLanding(
  root: string,
  sprint: Sprint,
  { commit, inputHash }: Waiting,
  onto: string,
): Promise<Move | undefined> {
  const base = await git(root, ["rev-parse", `${commit}^`]);
  const tree = await withFilesOf(root, await treeOf(root, commit), base, [`${proofsFolder}/${sprint.id}.json`]);
  const move = await carryWork(root, { base, tree, onto });
  if (!move || inputHash === sprint.inputHash) return move;
  return { ...move, revised: (await listChanges(root, base, tree)).slice(0, filesKept).map(({ file }) => file) };
}

function relockCommand(file: string): string | undefined {
  const manager = packageManagers.find(({ lockfiles }) => lockfiles.includes(path.posix.basename(file)));
  return manager?.relock ?? manager?.stale?.fix;
}

/** Has each lockfile that a move set back written anew, once no conflict is left. If that fails, the gates say why. */
export async function relock(copy: SprintCopy, { moved }: TaskState): Promise<void> {
  if (!moved?.lockfiles.length) return;
  const changes = await listChanges(copy.root, copy.start, await copy.snapshot());
  if (changes.some((change) => markerIn(change, moved.conflicts))) return;
  for (const file of moved.lockfiles.filter((one) => !changes.some((change) => change.file === one)))
    await copy.exec(`cd ${quote([`./${path.posix.dirname(file)}`])} && ${relockCommand(file)}`);
}

/** What keeps work that began on the commit `since` from standing on `start`, whatever the gates would say. */
export async function findUnsettled(
  root: string,
  { moved }: TaskState,
  { since, start, tree }: { since: string; start: string; tree: string },
): Promise<Examination | undefined> {
  // Git may have pruned a commit that the user has since rewritten.
  const origin = (moved && (await resolveCommit(root, moved.since))) ?? since;
  if (!moved && origin === start) return undefined;
  const [landed, own] = await Promise.all([listChanges(root, origin, start), listChanges(root, start, tree)]);
  const faults = listUnsettled(landed, own, moved);
  if (faults.length === 0) return undefined;
  const evidence = faults.map(({ output }) => plainLine(output, 1000)).join("\n");
  return {
    checks: [{ name: "conflicts_settled", status: "FAIL", evidence }],
    criteria: [],
    gates: [],
    failures: faults.map(({ file, output }) => ({ kind: "code", files: [file], output })),
    tree,
  };
}

export function listUnsettled(
  landed: readonly Change[],
  own: readonly Change[],
  { conflicts = [], seen = false }: Partial<TaskState["moved"]> = {},
): { file: string; output: string }[] {
  const fault = (file: string, prompt: string, values = {}) => ({
    file,
    output: readPrompt(`moved/${prompt}`, { file, ...values }),
  });
  const marked = own.flatMap((change) => {
    const line = markerIn(change, conflicts);
    return line ? fault(change.file, "marked", { line: `${line}` }) : [];
  });
  // No marker shows such a conflict, so it is settled once the builder has had its say.
  const unmarked = seen ? [] : conflicts.filter((file) => !marked.some((one) => one.file === file));
  const clashing = listClashingMigrations(landed, own).map(({ file, other }) => fault(file, "migration", { other }));
  return [...marked, ...unmarked.map((file) => fault(file, "unmarked")), ...clashing];
}

/** Each new migration of `own` that takes the same place as an `other`, which has `landed`. Git sees no conflict in that. */
export function listClashingMigrations(landed: readonly Change[], own: readonly Change[]) {
  const placeOf = ({ file, status, after }: Change) => (status === "added" ? placeOfMigration(file, after) : undefined);
  const taken = new Map(landed.map((change) => [placeOf(change), change.file]));
  taken.delete(undefined);
  return own.flatMap((change) => {
    const other = taken.get(placeOf(change));
    return other ? { file: change.file, other } : [];
  });
}

/** A formatter may have spaced it out, as a quotation in Markdown. */
const ownMarker = /^[<>][<> ]+specproof: (landed|yours)/;
const middleMarker = /^(\|{7} |={7}\r?$)/;

/** The number of a line that a conflict has left. A middle marker names no side, so it counts only where one was. */
function markerIn({ file, before = "", after = "" }: Change, conflicts: readonly string[]): number | undefined {
  const isMarker = (line: string) => ownMarker.test(line) || (conflicts.includes(file) && middleMarker.test(line));
  const count = (text: string): number => text.split("\n").filter(isMarker).length;
  return count(after) > count(before) ? after.split("\n").findIndex(isMarker) + 1 : undefined;
}
