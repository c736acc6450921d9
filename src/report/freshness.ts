import { lstatSync, statSync } from "node:fs";
import path from "node:path";
import { Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import type { Feedback } from "../formats/spec/spec-schema.js";
import { isDone, type Verdict } from "../formats/verdict.js";
import { type DriftRecord, readLastDrift } from "../journal/last-drift.js";
import type { VerdictRecord } from "../journal/last-verdict.js";
import { nextCommand, resumeCommand, shellWord } from "../journal/next-command.js";
import type { RunState } from "../journal/run-state.js";
import { listJsonFiles, proofsFolder, type SpecFile, specsFolder } from "../sprints/find-spec.js";
import { refsOf } from "../sprints/fleet-refs.js";
import { entriesOf, tryGit } from "../workspace/git.js";
import { bookkeeping } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";

/** How a run stands in the project as it is now. */
export interface Freshness {
  /** Why its verdict no longer holds. */
  stale?: string;
  /** It has not ended, and a fleet has it. */
  onFleet?: boolean;
  next?: string;
}

interface Branches {
  tips: Map<string, string>;
  /** The commits that the user's own branch lacks, with their first parents. */
  unapplied: Map<string, string | undefined>;
}

/** Loading one spec's sprints reads the project's contracts, so doing it for every spec would be quadratic. */
const mostSpecsCompared = 20;

/** By run id. Give it the latest run of each subject, newest first. */
export async function checkFreshness(
  root: string,
  runs: RunState[],
  specs: SpecFile[],
): Promise<Map<string, Freshness>> {
  const specRuns = runs.filter(({ kind, phase }) => kind === "spec" && phase === "ended");
  const branches = await readBranches(root, specRuns);
  const orders = runs.some(({ kind, phase }) => kind === "spec" && phase !== "ended")
    ? (await listRows(root, ["for-each-ref", "--format=%(refname)", refsOf("*").order])).flat()
    : [];
  const compared = new Set([
    ...specRuns.slice(0, mostSpecsCompared),
    ...runs.filter(({ kind }) => kind === "plan").slice(0, mostSpecsCompared),
  ]);

  async function freshnessOf(run: RunState): Promise<Freshness> {
    const onFleet = (run.kind === "spec" && orders.includes(refsOf(run.subject).order)) || undefined;
    if (run.phase !== "ended") return { onFleet, next: nextCommand(run) };
    const changed =
      run.kind === "plan"
        ? (editedFile(root, run) ?? (compared.has(run) && (await editedBeside(root, run))))
        : compared.has(run) && (await changedCriteria(root, run, specs));
    if (changed) return { stale: changed, next: resumeCommand(run) };
    if (run.kind === "plan") return { next: nextCommand(run) };
    const commits = landingsOf(run);
    const isApplied =
      isDone(run.verdict) && commits.length > 0 && !commits.some((commit) => branches.unapplied.has(commit));
    const edited = isApplied && compared.has(run) && (await editedSinceLanding(root, run));
    return edited
      ? { stale: `${edited} was edited`, next: `specproof drift ${shellWord(run.subject)}` }
      : freshnessOfBranch(run, branches);
  }
  return new Map(await Promise.all(runs.map(async (run) => [run.runId, await freshnessOf(run)] as const)));
}

/** An edit from before the run last ended was judged by it. */
function editedFile(root: string, { tasks, updatedAt, verdict }: RunState): string | undefined {
  const written = new Map([...tasks.values()].flatMap(({ writes }) => writes.map(({ file, after }) => [file, after])));
  for (const [file, after] of written) {
    try {
      if (statSync(path.join(root, file)).ctimeMs <= Date.parse(updatedAt)) continue;
      const bytes = readBytes(root, file);
      if (!bytes || hashOf(bytes) !== after) return `${file} was edited`;
    } catch {
      if (isDone(verdict)) return `${file} is gone or unreadable`;
    }
  }
  return undefined;
}

/** The gates judged the whole tree, so an edit to a tracked file that the plan never wrote outdates them too. */
async function editedBeside(root: string, { tasks, updatedAt, file: planFile }: RunState): Promise<string | undefined> {
  const [{ judgement } = {}] = tasks.values();
  if (!judgement?.gates.length) return undefined;
  // A file that was deleted has left its time on its folder.
  const changedAt = (file: string): number =>
    lstatSync(path.join(root, file), { throwIfNoEntry: false })?.ctimeMs ?? changedAt(path.dirname(file));
  // Running a plan writes its status into it.
  const isPlan = (file: string): boolean =>
    file === planFile || (file.endsWith(".json") && readBytes(root, file)?.includes('"steps"') === true);
  const files = await differing(root, judgement.tree ?? "HEAD", "MAD");
  const edited = files.find((file) => changedAt(file) > Date.parse(updatedAt) && !isPlan(file));
  return edited && `${edited} was edited`;
}

/** A file of a sprint that is no longer as the run's last landing has it. */
async function editedSinceLanding(root: string, { tasks }: RunState): Promise<string | undefined> {
  const ends = [...tasks.values()].flatMap(({ end }) => (end?.commit ? { ...end, commit: end.commit } : []));
  const [last] = await listRows(root, ["merge-base", "--independent", ...ends.map(({ commit }) => commit)]);
  const own = new Set(ends.flatMap(({ modified }) => modified));
  return last?.[0] && (await differing(root, last[0], "MD")).find((file) => own.has(file));
}

async function differing(root: string, revision: string, filter: string): Promise<string[]> {
  const diff = [
    "-c",
    "diff.autoRefreshIndex=false",
    "diff",
    "--numstat",
    "--no-renames",
    "--no-ext-diff",
    "--relative",
    "-z",
    `--diff-filter=${filter}`,
    revision,
    "--",
  ];
  const files = entriesOf((await tryGit(root, diff)).stdout.toString()).map((entry) =>
    entry.replace(/^\S+\t\S+\t/, ""),
  );
  return files.filter((file) => !bookkeeping.some((folder) => file.startsWith(`${folder}/`)));
}

async function changedCriteria(root: string, run: RunState, specs: SpecFile[]): Promise<string | undefined> {
  const specFile = specs.find(({ spec }) => spec.specId === run.subject);
  if (!specFile) return undefined;
  const { loadSprints } = await import("../sprints/load-sprints.js");
  const wording = (sprints: { criteria: readonly { id: string; text: string }[] }[]): string =>
    JSON.stringify(sprints.flatMap(({ criteria }) => criteria.map(({ id, text }) => `${id} ${text}`)).sort());
  try {
    const { sprints } = loadSprints(root, specFile, { write: false });
    const tasks = [...run.tasks.values()];
    if (wording(sprints) !== wording(tasks)) return "its criteria changed";
    const isUnmet = ({ sprints: reviewed }: Feedback): boolean =>
      tasks.some(({ id, end, inputHash }) => end?.commit && inputHash && reviewed[id] === inputHash);
    return specFile.spec.metadata?.reviewFeedback?.some(isUnmet) ? "feedback waits for its revision" : undefined;
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    return "its sprints cannot be read";
  }
}

function freshnessOfBranch(run: RunState, { tips, unapplied }: Branches): Freshness {
  const commits = landingsOf(run);
  const tip = tips.get(`refs/heads/${run.branch}`);
  const waiting = commits.filter((commit) => unapplied.has(commit));
  const retry = isDone(run.verdict) ? undefined : resumeCommand(run);
  if (commits.length === 0 || (waiting.length === 0 && !(tip && unapplied.has(tip)))) return { next: retry };
  if (tip === undefined) return { stale: "its branch is gone", next: retry };
  const isProven = waiting.includes(tip) && !waiting.some((commit) => unapplied.get(commit) === tip);
  return isProven ? { next: nextCommand(run) } : { stale: "its branch has moved", next: retry };
}

async function readBranches(root: string, runs: RunState[]): Promise<Branches> {
  const commits = runs.flatMap(landingsOf);
  if (commits.length === 0) return { tips: new Map(), unapplied: new Map() };
  const refs = await listRows(root, ["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads/specproof/"]);
  const tips = new Map(refs.map(([name = "", commit = ""]) => [name, commit]));
  const input = [...commits, ...tips.values(), "^HEAD", ""].join("\n");
  const ahead = await listRows(root, ["rev-list", "--parents", "--ignore-missing", "--stdin"], input);
  return { tips, unapplied: new Map(ahead.map(([commit = "", parent]) => [commit, parent])) };
}

async function listRows(root: string, args: string[], input?: string): Promise<string[][]> {
  const { stdout } = await tryGit(root, args, { input });
  const lines = stdout.toString().split("\n").slice(0, -1);
  return lines.map((line) => line.split(" "));
}

/** A commit that the user has squashed is on no branch, and is applied all the same. */
function landingsOf({ tasks, squashed = [] }: RunState): string[] {
  return [...tasks.values()].flatMap(({ end }) => end?.commit ?? []).filter((commit) => !squashed.includes(commit));
}

export interface VerdictStatus {
  verdict: Verdict;
  at: string;
  base: string;
  tree: string;
  /** The files are no longer those that were judged. */
  stale: boolean;
  /** Names of the checks that did not pass. */
  objections: string[];
  /** Such as that no test shows the change. */
  caveat?: string;
  next?: string;
}

/** A recorded verdict, held against the files as they are now. */
export async function verdictStatus(root: string, record: VerdictRecord): Promise<VerdictStatus> {
  const { verdict, at, base, tree, ignored, contract, spec, checks, caveat } = record;
  const stale = tree !== (await treeNow(root, base, ignored));
  const words = [contract ?? [], record.baseGiven ? ["--base", record.baseGiven] : [], spec ? ["--spec", spec] : []];
  const again = ["specproof", "verify", ...words.flat().map(shellWord)].join(" ");
  const objections = checks.filter(({ status }) => status !== "PASS").map(({ name }) => name);
  return { verdict, at, base, tree, stale, objections, caveat, next: stale ? again : undefined };
}

export interface DriftStatus {
  /** Absent until `drift` has run here. */
  at?: string;
  kept: number;
  drifted: DriftRecord["criteria"];
  /** Files, specs or records have changed since. */
  stale: boolean;
}

/** Undefined for a project with no record of a proof. */
export async function driftStatus(root: string): Promise<DriftStatus | undefined> {
  if (listJsonFiles(root, proofsFolder).length === 0) return undefined;
  const { at, base, tree, promises, criteria = [] } = readLastDrift(root) ?? {};
  const drifted = criteria.filter(({ state }) => state !== "kept");
  const stale = base === undefined || promises !== hashOfPromises(root) || tree !== (await treeNow(root, base));
  return { at, kept: criteria.length - drifted.length, drifted, stale };
}

export function hashOfPromises(root: string): string {
  const files = [proofsFolder, specsFolder].flatMap((folder) => listJsonFiles(root, folder));
  return hashOf(files.map((file) => hashOf(readBytes(root, file) ?? "")).join());
}

function treeNow(root: string, base: string, ignore?: string[]): Promise<string | undefined> {
  return snapshotTree(root, { base, ignore, store: false }).catch((thrown: unknown) => {
    // The base may be gone, after a rebase and a clean-up.
    if (thrown instanceof Refusal) return undefined;
    throw thrown;
  });
}
