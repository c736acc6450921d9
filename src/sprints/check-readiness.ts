import { Agent } from "../builders/agent/agent.js";
import { planFaults, storedPlan } from "../builders/plan/plan-builder.js";
import { type Diagnostic, Refusal, warning } from "../formats/diagnostic.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { checkBase, warnOfFailures } from "../proof/check-base.js";
import { git } from "../workspace/git.js";
import { bookkeeping } from "../workspace/project-path.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun, SpecSetting } from "./spec-run.js";

/** Whatever can be known to be wrong before a model is asked: the plans, the branch, the model, and the base's gates. */
export async function checkReadiness(
  setting: SpecSetting,
  branch: SpecBranch,
  open: Sprint[],
  notes: Diagnostic[],
): Promise<SpecRun["tests"]> {
  const { root, models, gates } = setting;
  const faults = storedPlanFaults(root, open, setting.allowRead);
  if (faults.length > 0) throw new Refusal(faults);
  await branch.refuseIfCheckedOut();

  setting.onActivity?.({ kind: "stage", stage: "Running the gates on a copy of the base" });
  const report = await checkBase({ ...gates, root, base: branch.tip });
  for (const failure of warnOfFailures(report)) {
    gates.onNotice?.(failure.message);
    if (failure.code === "base_gate_fails") notes.push(failure);
    else gates.onNotice?.(failure.fix ?? "");
  }
  // A fleet's models are its workers' own.
  const needsPlans = !setting.fleet && open.length > 0 && !((await models.builder()) instanceof Agent);
  if (needsPlans && open.some((sprint) => !storedPlan(root, sprint))) await models.planner();
  notes.push(...(await workLeftOut(root)));
  return { testCommand: report.testCommand, runner: report.runner };
}

/** A file to load may come from an earlier sprint, so that is checked when its sprint starts. */
export function storedPlanFaults(root: string, open: Sprint[], allowRead?: string[]): Diagnostic[] {
  return open.flatMap((sprint) => {
    const plan = storedPlan(root, sprint);
    return (plan ? planFaults(plan, root, allowRead) : []).filter(({ code }) => code !== "missing_file");
  });
}

async function workLeftOut(root: string): Promise<Diagnostic[]> {
  const paths = ["--", ".", ...bookkeeping.map((folder) => `:!${folder}`)];
  const edits = await git(root, ["status", "--porcelain", "--untracked-files=no", ...paths]);
  const message = "sprints start from the last commit, without your uncommitted changes";
  return edits === "" ? [] : [warning("uncommitted_changes", message)];
}
