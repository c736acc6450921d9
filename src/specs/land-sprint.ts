import { withSkips } from "../engine/run-plan.js";
import { recordJudgement } from "../engine/work-until-proven.js";
import type { Sprint } from "../formats/sprint/sprint.js";
import { taskOf } from "../journal/run-state.js";
import type { Judgement } from "../proof/judgement.js";
import { commitTree, rebaseTree } from "../workspace/commit-tree.js";
import { judgeSprint, type Proven } from "./build-sprint.js";
import { recentSubjects } from "./commit-subject.js";
import { landingMessage } from "./landed-sprints.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";

export type Landable = Pick<SpecBranch, "tip" | "moveTo">;

/**
 * Commits a change on the branch, proven on the very tree that it lands on. Undefined when other sprints have landed
 * since and the change does not hold on top of them. The caller lets one landing through at a time.
 */
export async function landSprint(
  run: SpecRun,
  branch: Landable,
  sprint: Sprint,
  built: Proven,
): Promise<{ commit: string; judgement: Judgement } | undefined> {
  const { root, journal } = run;
  const { tip } = branch;
  const { change } = built;
  const tree = await rebaseTree(root, { base: change.start, tree: change.tree, onto: tip });
  if (tree === undefined) return undefined;

  let { judgement } = built;
  if (tip !== change.start) {
    judgement = withSkips(
      await judgeSprint(run, sprint, { ...change, start: tip, tree }),
      taskOf(journal.run, sprint.id),
    );
    if (judgement.verdict === "FAIL" || run.signal.aborted) return undefined;
    recordJudgement(journal, sprint.id, judgement);
  }
  // A declaration that excused no test would only be a false word in the log.
  const declared = judgement.testsChanged ? change.testsChanged : [];
  const wording = { summary: change.summary, log: await recentSubjects(root, tip) };
  const commit = await commitTree(
    root,
    tree,
    tip,
    landingMessage(run.spec.specId, sprint, judgement, declared, wording),
  );
  await branch.moveTo(commit);
  return { commit, judgement };
}
