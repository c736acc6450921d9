import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { isDone } from "../formats/verdict.js";
import { findRun } from "../journal/find-run.js";
import { isAncestor } from "../workspace/commit-tree.js";
import { findProject } from "../workspace/find-project.js";
import { git, resolveCommit, tryGit } from "../workspace/git.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface ApplyOptions extends ActionOptions {
  /** A run's id, or its spec's. The default is the latest run of a spec. */
  run?: string;
}

export interface ApplyOutcome extends Outcome {
  runId: string;
  branch: string;
  /** How many commits the current branch gained from it. */
  commits: number;
}

/** Brings a spec's branch into the current one. If git cannot do that cleanly, nothing changes. */
export async function apply(options: ApplyOptions = {}): Promise<ApplyOutcome> {
  const root = findProject(options);
  const {
    runId,
    subject,
    verdict,
    tasks,
    branch = "",
  } = findRun(root, options.run, ({ kind, phase }) => kind === "spec" && phase !== "undone");
  const tip = await resolveCommit(root, `refs/heads/${branch}`);
  const landings = [...tasks.values()].flatMap(({ end }) => end?.commit ?? []);
  if (tip === undefined) {
    const applied = await Promise.all(
      landings.map((commit) => tryGit(root, ["merge-base", "--is-ancestor", commit, "HEAD"])),
    );
    if (applied.length > 0 && applied.every(({ ok }) => ok)) return { ...outcome(0, []), runId, branch, commits: 0 };
    throw new Refusal(
      error("nothing_landed", `there is no branch ${branch}`, { fix: `land a sprint first: specproof run ${subject}` }),
    );
  }
  if (await resolveCommit(root, "MERGE_HEAD")) {
    throw new Refusal(error("merge_in_progress", "a merge is in progress", { fix: "finish or abort it first" }));
  }

  const commits = Number(await git(root, ["rev-list", "--count", `HEAD..${tip}`]));
  const hasMoved = commits > 0 && !(await isAncestor(root, "HEAD", tip));
  const flags = ["--ff", "--no-edit", "--no-autostash", "--no-overwrite-ignore"];
  const merge = await tryGit(root, ["merge", ...flags, "-m", `Merge ${branch}`, tip]);
  if (!merge.ok) {
    if (await resolveCommit(root, "MERGE_HEAD")) await git(root, ["merge", "--abort"]);
    const message = `${branch} was not applied, and nothing has changed:\n${`${merge.stdout}${merge.stderr}`.trim()}`;
    const fix = `commit or stash your changes, or settle the conflicts with: git merge ${branch}`;
    return { ...outcome(1, [error("cannot_apply", message, { fix })]), runId, branch, commits: 0 };
  }

  const diagnostics: Diagnostic[] = [];
  if (!isDone(verdict))
    diagnostics.push(warning("run_unfinished", "the run has not passed; only the sprints that landed were applied"));
  if (commits > 0 && !landings.includes(tip)) {
    const fix = "judge them with: specproof verify --base ORIG_HEAD";
    diagnostics.push(warning("tip_unproven", `${branch} ends in commits that this run did not prove`, { fix }));
  }
  if (hasMoved)
    diagnostics.push(
      warning("merge_unproven", "your branch had moved on, so the merged code is not proven", {
        fix: "judge it with: specproof verify --base ORIG_HEAD",
      }),
    );
  return { ...outcome(0, diagnostics), runId, branch, commits };
}
