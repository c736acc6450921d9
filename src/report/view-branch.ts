import path from "node:path";
import { isMigration } from "../environment/services/migrations.js";
import { isDone } from "../formats/verdict.js";
import type { RecordedJudgement } from "../journal/events.js";
import { readEntries } from "../journal/read-journal.js";
import type { RunState } from "../journal/run-state.js";
import { languages } from "../languages/index.js";
import { landedSprints } from "../sprints/landed-sprints.js";
import { isAncestor } from "../workspace/commit-tree.js";
import { entriesOf, git, resolveCommit, tryGit } from "../workspace/git.js";
import { type Change, listChanges } from "../workspace/list-changes.js";
import { defaultBranch } from "../workspace/resolve-base.js";

/** What a spec's branch holds. Git says which commits; the journals say only how each was judged. */
export interface BranchView {
  /** Those that it would bring, oldest first. */
  commits: BranchCommit[];
  /** The latest commit of each sprint, which the user's own branch may have already. */
  landings: Map<string, BranchCommit>;
  /** Those that a replay took off it, and has yet to put back. */
  waiting: BranchCommit[];
  /** What the commits come to together. */
  files: Pick<Change, "file" | "status">[];
  dependencies: DependencyChange[];
  migrations: Pick<Change, "file" | "status">[];
}

export interface BranchCommit {
  id: string;
  subject: string;
  author: string;
  /** Absent for a person's commit. */
  sprint?: string;
  inputHash?: string;
  /** Absent unless a run here judged these very files. */
  judgement?: RecordedJudgement;
}

interface DependencyChange {
  file: string;
  name: string;
  before?: string;
  after?: string;
}

/**
 * The branch of `run`, whichever of `runs` landed its commits. A run that is not `current`, or whose branch is gone,
 * has the branch as it left it. Undefined when git has nothing of it.
 */
export async function viewBranch(
  root: string,
  run: RunState,
  runs: readonly RunState[],
  current: boolean,
): Promise<BranchView | undefined> {
  const tip = (current && (await resolveCommit(root, `refs/heads/${run.branch}`))) || (await lastCommitOf(root, run));
  if (!tip) return undefined;
  const landed = await landedSprints(root, run.subject, tip);
  const origins = [...landed.values()].map(({ origin }) => origin);
  const others = await findOthers(root, tip, origins);
  const judgements = await findJudgements(root, runs);
  const list = async (revisions: string[], ...flags: string[]): Promise<BranchCommit[]> =>
    (await logOf(root, revisions, flags)).map(({ tree, spec, sprint, ...commit }) =>
      spec === run.subject && sprint ? { ...commit, sprint, judgement: judgements.get(`${sprint} ${tree}`) } : commit,
    );
  // A squash leaves no trailer in the history, so only the journal knows those commits.
  const landedIds = [...landed.values()].map(({ commit }) => commit);
  const [commits, squashed, latest, waiting, base] = await Promise.all([
    list([tip, ...others.map((other) => `^${other}`)]),
    list(run.squashed ?? [], "--no-walk"),
    list(landedIds, "--no-walk"),
    list(run.waiting?.map(({ commit }) => commit) ?? [], "--no-walk"),
    tryGit(root, ["merge-base", tip, ...others]),
  ]);
  const changes = base.ok ? await listChanges(root, base.stdout.toString().trim(), tip) : [];
  const files = changes.map(({ file, status }) => ({ file, status }));
  return {
    commits,
    landings: new Map([...squashed, ...latest].flatMap((commit) => (commit.sprint ? [[commit.sprint, commit]] : []))),
    waiting,
    files,
    dependencies: changes.flatMap(compareDependencies),
    migrations: files.filter(({ file }) => isMigration(file)),
  };
}

async function lastCommitOf(root: string, { tasks }: RunState): Promise<string | undefined> {
  const commits = [...tasks.values()].flatMap(({ end }) => end?.commit ?? []);
  const { stdout } = await tryGit(root, ["merge-base", "--independent", ...commits]);
  return stdout.toString().split("\n")[0];
}

/**
 * The commits whose history is not the branch's own. That is HEAD, unless the branch is checked out or applied:
 * then it reaches back to where its first sprint began, or to what the default branch lacks.
 */
async function findOthers(root: string, tip: string, origins: string[]): Promise<string[]> {
  const head = await resolveCommit(root, "HEAD");
  if (head && !(await isAncestor(root, tip, head))) return [head];
  const others = [origins.length > 0 ? await git(root, ["merge-base", "--octopus", ...origins]) : tip];
  for (const ref of (await defaultBranch(root))?.refs ?? []) if (!(await isAncestor(root, tip, ref))) others.push(ref);
  return others;
}

/** By sprint and tree, so that a commit keeps its proof when it is reworded, and loses it when its files change. */
async function findJudgements(root: string, runs: readonly RunState[]): Promise<Map<string, RecordedJudgement>> {
  const byCommit = new Map<string, RecordedJudgement>();
  for (const { runId } of runs) {
    const last = new Map<string, RecordedJudgement>();
    for (const entry of readEntries(root, runId)) {
      if (entry.type === "task_judged") last.set(entry.task, entry.judgement);
      if (entry.type !== "task_ended") continue;
      // A run also records the commits that it finds on the branch, and no judgement comes before those.
      const judgement = last.get(entry.task);
      last.delete(entry.task);
      if (entry.commit && judgement && isDone(judgement.verdict)) byCommit.set(entry.commit, judgement);
    }
  }
  const judged = await logOf(root, [...byCommit.keys()], ["--no-walk"]);
  return new Map(
    judged.flatMap(({ id, sprint, tree }) => {
      const judgement = byCommit.get(id);
      return judgement ? [[`${sprint} ${tree}`, judgement]] : [];
    }),
  );
}

async function logOf(root: string, revisions: string[], flags: string[]) {
  if (revisions.length === 0) return [];
  const trailers = ["Spec", "Sprint", "Inputs"].map(
    (key) => `%(trailers:key=Specproof-${key},valueonly,separator=%x20)`,
  );
  const format = `--format=${["%H", "%T", ...trailers, "%an", "%s"].join("%n")}`;
  const log = ["log", "-z", "--topo-order", "--reverse", "--no-show-signature", "--ignore-missing", format, ...flags];
  return entriesOf(await git(root, [...log, "--stdin"], { input: `${revisions.join("\n")}\n` })).map((record) => {
    const [id = "", tree, spec, sprint, inputHash, author = "", subject = ""] = record.split("\n");
    return { id, tree, spec, sprint, inputHash, author, subject };
  });
}

const pins = languages.flatMap((language) => language.pins);

/** What a manifest asks for. A lockfile would add all that those bring along. */
function compareDependencies({ file, before = "", after = "" }: Change): DependencyChange[] {
  const name = path.posix.basename(file);
  const pin = /[.-]lock\b/.test(name) ? undefined : pins.find(([manifest]) => manifest.test(name))?.[1];
  if (!pin) return [];
  const versionsIn = (text: string) =>
    new Map([...text.matchAll(pin)].map(([, name = "", version]) => [name, version]));
  const [old, now] = [versionsIn(before), versionsIn(after)];
  return [...new Set([...now.keys(), ...old.keys()])]
    .map((name) => ({ file, name, before: old.get(name), after: now.get(name) }))
    .filter(({ before, after }) => before !== after);
}
