import type { BuildEnd } from "../builders/builder.js";
import { chooseBuilder } from "../builders/choose-builder.js";
import type { Sprint } from "../formats/sprint/sprint.js";
import type { Claim } from "../journal/events.js";
import type { GateOptions } from "../proof/gate-options.js";
import { formatChange } from "../proof/gates/format-change.js";
import type { Judgement } from "../proof/judgement.js";
import { verifyChange } from "../proof/verify-change.js";
import { treeOf } from "../workspace/commit-tree.js";
import { sprintCopyAt } from "./furnish-copy.js";
import { openSprintCopy } from "./open-sprint-copy.js";
import { identifySpec } from "./read-criteria.js";
import type { SpecRun } from "./spec-run.js";

/** A sprint's change: `tree`, on top of the commit `start`, with what its builder says of it. */
export interface Change extends Claim {
  start: string;
  tree: string;
}

export interface Proven {
  kind: "proven";
  change: Change;
  judgement: Judgement;
}

export type Built = Proven | Exclude<BuildEnd, { kind: "done" }>;

/** Has a sprint built and judged in a copy of `start`. It lands nothing. */
export async function buildSprint(run: SpecRun, sprint: Sprint, start: string): Promise<Built> {
  const { root, testsChanged = [] } = run;
  const copy = await sprintCopyAt(run, await openSprintCopy(run, sprint, start), start);
  let change: Change = { start, tree: start, testsChanged };

  let last: { question: string; tree: string; judgement: Judgement } | undefined;

  async function judge({ summary, ...claim }: Claim): Promise<Judgement> {
    const written = await copy.snapshot();
    // The gates have nothing new to say of the same files under the same claim.
    const question = JSON.stringify([written, claim]);
    const known = last?.question === question ? last : undefined;
    const tree = known?.tree ?? (await formatChange(root, { base: start, tree: written }, gatesFor(run, sprint)));
    change = { ...claim, summary, start, tree, testsChanged: [...testsChanged, ...claim.testsChanged] };
    // A reopened sprint's code may be right as it stands.
    const idle = !run.landed.has(sprint.id) && tree === (await treeOf(root, start));
    last = known ?? { question, tree, judgement: idle ? nothingDone : await judgeSprint(run, sprint, change) };
    return last.judgement;
  }

  const end = await chooseBuilder(run.wish).build({ ...run, sprint, copy, testsChanged, judge });
  return end.kind === "done" ? { kind: "proven", change, judgement: end.judgement } : end;
}

/** The verifier only has a concern about an empty change, and that would land it. */
const nothingDone: Judgement = {
  verdict: "FAIL",
  checks: [{ name: "work_done", status: "FAIL", evidence: "the builder changed no file" }],
  criteria: [],
  gates: [],
  failures: [{ kind: "code", files: [], output: "No file has changed. Make the change in the working folder." }],
};

export async function judgeSprint(
  run: SpecRun,
  sprint: Sprint,
  { start, tree, testsChanged, criteriaTests }: Change,
): Promise<Judgement> {
  const { root } = run;
  // A reopened sprint's tests are already on the branch, so they are proven against the code before it first landed.
  // Its code may also be right as it stands, and then that first landing is the change to judge.
  const origin = run.landed.get(sprint.id)?.origin;
  const base = origin && tree === (await treeOf(root, start)) ? origin : start;
  const { criteria } = sprint;
  return verifyChange({
    ...gatesFor(run, sprint),
    onStage: (stage) => run.journal.onActivity?.({ kind: "stage", task: sprint.id, stage }),
    root,
    base,
    tree,
    criteria,
    testsChanged,
    criteriaTests,
    spec: identifySpec(root, run.spec.specId, criteria),
    criteriaBase: origin,
    sprint: true,
    failFast: true,
  });
}

function gatesFor({ gates, journal }: SpecRun, { id }: Sprint): GateOptions {
  return { ...gates, onGate: (command) => journal.onActivity?.({ kind: "gate", task: id, command }) };
}
