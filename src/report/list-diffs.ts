import { spellHidden } from "../formats/hidden-marks.js";
import { plainLine } from "../formats/plain-text.js";
import type { DeepFindings } from "../formats/verdict.js";
import { BlobStore } from "../journal/blob-store.js";
import type { Write } from "../journal/events.js";
import type { RunState, TaskState } from "../journal/run-state.js";
import { proofsFolder } from "../sprints/find-spec.js";
import { tryGit } from "../workspace/git.js";
import { diffBlobs, readHistory } from "./read-history.js";
import type { FileDiff } from "./report-document.js";
import type { BranchCommit } from "./view-branch.js";

type Patch = Omit<FileDiff, "note">;

/** What each commit changed, and then each task that has none: its steps' writes, else the tree that an agent left. */
export async function listDiffs(root: string, run: RunState, commits?: readonly BranchCommit[]): Promise<FileDiff[]> {
  const blobs = new BlobStore(root, run.runId);
  const { writes } = readHistory(root, run.runId);
  const diffs: FileDiff[][] = [];
  const add = (patches: Patch[], note: string, deep?: DeepFindings): void => {
    const own = patches.filter(({ file }) => !file.startsWith(`${proofsFolder}/`));
    diffs.push(own.map((patch) => shownDiff(patch, note, deep)));
  };
  for (const { id, sprint = "", subject, judgement } of commits ?? []) {
    const note = `${run.tasks.get(sprint)?.title ?? subject}, ${id.slice(0, 7)}${judgement ? "" : ", unproven"}`;
    add((await gitPatches(root, [id])) ?? [], note, judgement?.deep);
  }
  for (const task of run.tasks.values()) {
    const { id, start, end, judgement } = task;
    if (commits && end?.commit) continue;
    const written = task.writes.length > 0 ? task.writes : writes.flatMap((one) => (one.task === id ? one.write : []));
    const judged =
      written.length === 0 && start && judgement?.tree && (await gitPatches(root, [start, judgement.tree]));
    add(judged || writtenPatches(blobs, written), fateOf(run, task), judgement?.deep);
  }
  return diffs.flat();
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
function shownDiff({ file, hunks }: Patch, note: string, deep: DeepFindings | undefined): FileDiff {
  const unexecuted = new Set(deep?.unexecuted.find((one) => one.file === file)?.lines);
  const survivors = deep?.survivors.filter((one) => one.file === file) ?? [];
  let [number, unseen] = [0, 0];
  const lines = spellHidden(hunks)
    .split("\n")
    .flatMap((line) => {
      if (line.startsWith("@@")) number = Number(/\+(\d+)/.exec(line)?.[1]) - 1;
      if (!/^[+ ]/.test(line)) return line;
      number++;
      unseen = unexecuted.has(number) ? unseen + 1 : 0;
      const remarks = survivors
        .filter((one) => one.line === number)
        .map(({ says }) => `With ${plainLine(says)}, every test still passes`);
      if (unseen > 0 && !unexecuted.has(number + 1))
        remarks.push(`No test executes the ${unseen > 1 ? `${unseen} lines` : "line"} above`);
      return [line, ...remarks.map((remark) => `! ${remark}`)];
    });
  return { file, note, hunks: lines.join("\n") };
}

function fateOf({ kind, phase }: RunState, { title, end, writes }: TaskState): string {
  if (kind === "spec") return `${title}, ${end?.commit?.slice(0, 7) ?? "not landed"}`;
  return phase === "undone" ? "undone" : writes.length === 0 ? "rolled back" : "";
}

/** Undefined when git no longer has the objects. */
async function gitPatches(root: string, revisions: string[]): Promise<Patch[] | undefined> {
  const flags = ["-p", "--root", "--relative", "--no-renames", "--no-prefix", "--no-commit-id"];
  const { ok, stdout } = await tryGit(root, ["-c", "core.quotePath=false", "diff-tree", ...flags, ...revisions]);
  if (!ok) return undefined;
  const [, ...patches] = `\n${stdout.toString().replace(/\n$/, "")}`.split("\ndiff --git ");
  return patches.map((patch) => {
    const [names = "", ...lines] = patch.split("\n");
    const first = lines.findIndex((line) => line.startsWith("@@"));
    // The header names the file twice. With no hunk, its other lines tell of a mode or of binary content.
    const shown = first < 0 ? lines.filter((line) => !line.startsWith("index ")) : lines.slice(first);
    return { file: names.slice(0, names.length >> 1), hunks: shown.join("\n") };
  });
}

function writtenPatches(blobs: BlobStore, writes: readonly Write[]): Patch[] {
  const whole = new Map<string, Write>();
  for (const write of writes) whole.set(write.file, { ...(whole.get(write.file) ?? write), after: write.after });
  return [...whole.values()]
    .filter(({ before, after }) => before?.blob !== after)
    .map((write) => ({ file: write.file, hunks: diffBlobs(blobs, write) }));
}
