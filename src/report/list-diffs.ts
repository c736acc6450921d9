import { count } from "../formats/figures.js";
import { spellHidden } from "../formats/hidden-marks.js";
import { plainLine } from "../formats/plain-text.js";
import type { DeepFindings } from "../formats/verdict.js";
import { BlobStore } from "../journal/blob-store.js";
import type { Write } from "../journal/events.js";
import type { RunState, TaskState } from "../journal/run-state.js";
import { readRules } from "../proof/gates/read-rules.js";
import { proofsFolder } from "../sprints/find-spec.js";
import { snapshotWork, unlandedFolders } from "../sprints/unlanded-work.js";
import { git, locateRepository, tryGit } from "../workspace/git.js";
import { diffBlobs, readHistory } from "./read-history.js";
import type { FileDiff } from "./report-document.js";
import { numberLines } from "./show-diff.js";
import type { BranchCommit } from "./view-branch.js";

type Patch = Omit<FileDiff, "note">;

/** What each of a branch's commits changed, and then each task that has none. */
export async function listDiffs(root: string, run: RunState, commits?: readonly BranchCommit[]): Promise<FileDiff[]> {
  const diffs: FileDiff[][] = [];
  for (const { id, sprint = "", subject, judgement } of commits ?? []) {
    const note = `${run.tasks.get(sprint)?.title ?? subject}, ${id.slice(0, 7)}${judgement ? "" : ", unproven"}`;
    const patches = (await gitPatches(root, [id])) ?? [];
    diffs.push(patches.filter(isWork).map((patch) => shownDiff(patch, note, judgement?.deep)));
  }
  for (const task of run.tasks.values())
    if (!(commits && task.end?.commit)) diffs.push(await listTaskDiffs(root, run, task.id));
  return diffs.flat();
}

const isWork = ({ file }: Patch): boolean => !file.startsWith(`${proofsFolder}/`);

/** What a task has changed so far, or `only` in one file, from the best record that is left of it. */
export async function listTaskDiffs(root: string, run: RunState, id: string, only?: string): Promise<FileDiff[]> {
  const task = run.tasks.get(id);
  if (!task) return [];
  const { start, end, judgement } = task;
  const history = readHistory(root, run.runId);
  const judged = history.judged.get(id);
  const asJudged = async () => judged && gitPatches(root, [judged.start, judged.tree]);
  const isWanted = ({ file }: { file: string }): boolean => !only || file === only;
  const fate = fateOf(run, task);
  function shown(patches: Patch[], deep?: DeepFindings, caveat?: string): FileDiff[] {
    const note = caveat ? `${fate}, ${caveat}` : fate;
    return patches.filter((patch) => isWork(patch) && isWanted(patch)).map((patch) => shownDiff(patch, note, deep));
  }

  // The judged tree is formatted and the copy is not, so only there are the lines those that concerns cite.
  const settled = end?.commit ? await gitPatches(root, [end.commit]) : judged?.isLatest && (await asJudged());
  if (settled) return shown(settled, judgement?.deep);
  const inCopy = await copyPatches(root, run, task);
  if (inCopy) return shown(inCopy);
  const earlier = await asJudged();
  if (earlier) return shown(earlier, judgement?.deep, "as last judged");
  const writes =
    task.writes.length > 0 ? task.writes : history.writes.flatMap((one) => (one.task === id ? one.write : []));
  const patches = writtenPatches(new BlobStore(root, run.runId), writes.filter(isWanted));
  return start ? shown(patches, undefined, "only its edits are on record") : shown(patches, judgement?.deep);
}

/** What `verify` judged. */
export async function listJudgedDiffs(
  root: string,
  base: string,
  tree: string,
  deep?: DeepFindings,
): Promise<FileDiff[]> {
  return ((await gitPatches(root, [base, tree])) ?? []).map((patch) => shownDiff(patch, "", deep));
}

/** With a remark under each run of lines that no test executed, and under each line whose mutant survived. */
function shownDiff(patch: Patch, note: string, deep: DeepFindings | undefined): FileDiff {
  const unexecuted = new Set(deep?.unexecuted.find(({ file }) => file === patch.file)?.lines);
  const survivors = deep?.survivors.filter(({ file }) => file === patch.file) ?? [];
  let unseen = 0;
  const lines = numberLines(spellHidden(patch.hunks)).flatMap(({ text, number }) => {
    if (number === undefined) return text;
    unseen = unexecuted.has(number) ? unseen + 1 : 0;
    const remarks = survivors
      .filter((one) => one.line === number)
      .map(({ says }) => `With ${plainLine(says)}, every test still passes`);
    if (unseen > 0 && !unexecuted.has(number + 1))
      remarks.push(`No test executes the ${unseen > 1 ? `${unseen} lines` : "line"} above`);
    return [text, ...remarks.map((remark) => `! ${remark}`)];
  });
  return { ...patch, note, hunks: lines.join("\n") };
}

function fateOf({ kind, phase }: RunState, { title, end, writes }: TaskState): string {
  if (kind === "spec") return `${title}, ${end?.commit?.slice(0, 7) ?? "not landed"}`;
  return phase === "undone" ? "undone" : writes.length === 0 ? "rolled back" : "";
}

/** What would land of a sprint's copy as it is now, so with no carried secret. A run may remove the copy at any moment. */
async function copyPatches(root: string, run: RunState, { id, start }: TaskState): Promise<Patch[] | undefined> {
  const folder = (await unlandedFolders(root, run)).get(id);
  if (!folder || !start) return undefined;
  const work = await Promise.all([locateRepository(root), readRules(root, start)])
    .then(([repository, { carry }]) => snapshotWork({ root, folder, start }, repository, carry))
    .catch(() => undefined);
  return work && gitPatches(root, [start, work.tree]);
}

const largestShown = 1_000_000;

/** Undefined when git no longer has the objects. */
async function gitPatches(root: string, revisions: string[]): Promise<Patch[] | undefined> {
  const settings = ["-c", "core.quotePath=false", "-c", `core.bigFileThreshold=${largestShown}`];
  const flags = ["-p", "-M", "--root", "--relative", "--full-index", "--no-prefix", "--no-commit-id"];
  const { ok, stdout } = await tryGit(root, [...settings, "diff-tree", ...flags, ...revisions]);
  if (!ok) return undefined;
  const patches: Patch[] = [];
  for (const patch of `\n${stdout.toString().replace(/\n$/, "")}`.split("\ndiff --git ").slice(1))
    patches.push(await readPatch(root, patch));
  return patches;
}

async function readPatch(root: string, patch: string): Promise<Patch> {
  const [header = ""] = patch.split("\n@@", 1);
  // Its first line names the file twice, unless it was renamed.
  const [names = "", ...facts] = header.split("\n");
  const fact = (name: string): string | undefined => facts.find((one) => one.startsWith(name))?.slice(name.length);
  const [from, mode, isDeleted] = [fact("rename from "), fact("new mode "), fact("deleted file ")];
  const change = [
    fact("new file ") && "new",
    isDeleted && "deleted",
    from && `renamed from ${unquotedName(from)}`,
    mode && (mode.endsWith("755") ? "made executable" : "no longer executable"),
  ];
  const isLeftOut = fact("Binary files ") !== undefined || patch.length > largestShown;
  if (isLeftOut) {
    const blob = fact("index ")?.split(/\.\.| /)[isDeleted ? 0 : 1] ?? "";
    const size = Number(await git(root, ["cat-file", "-s", blob]));
    const why = Math.max(size, patch.length) > largestShown ? "too large to show" : "binary";
    change.push(`${why} (${count(size, "byte")})`);
  }
  return {
    file: unquotedName(fact("rename to ") ?? names.slice(0, names.length >> 1)),
    change: change.filter(Boolean).join(", "),
    hunks: isLeftOut ? "" : patch.slice(header.length + 1),
  };
}

/** Git quotes a name that holds a quote or a backslash. The escapes of its control characters may stay. */
const unquotedName = (name: string): string =>
  name.startsWith('"') ? name.slice(1, -1).replace(/\\(["\\])/g, "$1") : name;

/** For a plan, which needs no git, and for a sprint of which git and the cache have nothing left. */
function writtenPatches(blobs: BlobStore, writes: readonly Write[]): Patch[] {
  const whole = new Map<string, Write>();
  for (const write of writes) whole.set(write.file, { ...(whole.get(write.file) ?? write), after: write.after });
  return [...whole.values()]
    .filter(({ before, after }) => before?.blob !== after)
    .map((write) => ({ file: write.file, change: write.before ? "" : "new", hunks: diffBlobs(blobs, write) }));
}
