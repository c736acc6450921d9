import { Agent } from "../agents/agent.js";
import { runPlan } from "../engine/run-plan.js";
import { writeStatus } from "../engine/write-status.js";
import type { Plan } from "../formats/plan/plan-schema.js";
import type { Stop } from "../models/model.js";
import type { Judgement } from "../proof/judgement.js";
import { verifyChange } from "../proof/verify-change.js";
import { treeOf } from "../workspace/commit-tree.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { buildWithAgent } from "./build-with-agent.js";
import { obtainPlan, planFileOf } from "./obtain-plan.js";
import { openSprintCopy } from "./open-sprint-copy.js";
import type { SpecRun } from "./spec-run.js";
import type { Sprint } from "./sprint.js";

/** A sprint's change: `tree`, on top of the commit `start`. */
export interface Change {
  start: string;
  tree: string;
  testsChanged: Plan["tests_changed"];
}

export interface Proven {
  kind: "proven";
  change: Change;
  judgement: Judgement;
}

export type Built = Proven | { kind: "failed"; reason: string } | Stop;

/** Plans, writes, judges and repairs a sprint in a copy of `start`. It lands nothing. */
export async function buildSprint(run: SpecRun, sprint: Sprint, start: string): Promise<Built> {
  const { root, journal, models, signal, hint } = run;
  const folder = await openSprintCopy(run, sprint, start);
  const agent = await models.builder();
  if (agent instanceof Agent)
    return buildWithAgent(run, sprint, { agent, start, folder, judge: (change) => judgeSprint(run, sprint, change) });

  const planned = await obtainPlan(run, sprint, folder);
  if (planned.kind !== "plan") return planned;

  const { plan } = planned;
  const change = { start, tree: "", testsChanged: plan.tests_changed };
  async function judge(): Promise<Judgement> {
    change.tree = await snapshotTree(root, { folder, base: start });
    return judgeSprint(run, sprint, change);
  }

  writeStatus(journal.root, planFileOf(sprint), "in_progress");
  const result = await runPlan({
    plan,
    folder,
    taskId: sprint.id,
    journal,
    models,
    budget: run.budget,
    signal,
    hint,
    sprint,
    judge,
  });
  return result.kind === "done" ? { kind: "proven", change, judgement: result.judgement } : result;
}

export async function judgeSprint(
  run: SpecRun,
  sprint: Sprint,
  { start, tree, testsChanged }: Change,
): Promise<Judgement> {
  const { root } = run;
  // A reopened sprint's tests are already on the branch, so they are proven against the code before it first landed.
  // Its code may also be right as it stands, and then that first landing is the change to judge.
  const origin = run.landed.get(sprint.id)?.origin;
  const base = origin && tree === (await treeOf(root, start)) ? origin : start;
  const { criteria } = sprint;
  return verifyChange({
    ...run.gates,
    onStage: (stage) => run.journal.onActivity?.({ kind: "stage", task: sprint.id, stage }),
    onGate: (command) => run.journal.onActivity?.({ kind: "gate", task: sprint.id, command }),
    root,
    base,
    tree,
    criteria,
    testsChanged,
    criteriaBase: origin,
    sprint: true,
    failFast: true,
  });
}
