import type { BuildEnd, Job } from "../builders/builder.js";
import { chooseBuilder } from "../builders/choose-builder.js";
import { recordJudgement } from "../builders/work-until-proven.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import type { Claim } from "../journal/events.js";
import { taskOf, waitingOf } from "../journal/run-state.js";
import { interrupted } from "../models/ask-model.js";
import type { Stop } from "../models/model.js";
import { formatChange } from "../proof/gates/format-change.js";
import type { GateOptions } from "../proof/gates/gate.js";
import { readRules } from "../proof/gates/read-rules.js";
import { suitesOf, testCommandOf } from "../proof/gates/suites.js";
import { decide, type Examination, type Judgement, type ProofOptions, type Remark } from "../proof/judgement.js";
import { createMemory } from "../proof/memory.js";
import { examineChange } from "../proof/verify-change.js";
import { commitTree, rebaseTree, treeOf } from "../workspace/commit-tree.js";
import { findUnsettled, relock } from "./carry-work.js";
import { recentSubjects } from "./commit-message.js";
import { endSprint, markSprint } from "./end-sprint.js";
import { specStart } from "./landed-sprints.js";
import { placeDocuments } from "./planned-work.js";
import { commitPreparer, type SprintChange } from "./prepare-commit.js";
import { identifySpec } from "./read-criteria.js";
import { seekApproval } from "./seek-approval.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";
import { openSprintCopy, sprintCopyAt } from "./sprint-copy.js";
import { findUnheeded } from "./unmet-feedback.js";

/** Builds a sprint on `tip`, and ends it if that fails. */
export async function tryBuilding(run: SpecRun, sprint: Sprint, tip: string): Promise<Proven | "failed" | Stop> {
  // After a crash, a sprint that had already failed in this run stays failed.
  if (taskOf(run.journal.run, sprint.id).end?.verdict === "FAIL") return "failed";
  if (run.signal.aborted) return interrupted;
  markSprint(run.root, sprint, "in-progress");
  const built = await buildSprint(run, sprint, tip);
  if (built.kind === "proven" || built.kind === "stop") return built;
  const end =
    built.kind === "gave_up" ? ({ verdict: "BLOCKED", gaveUp: true } as const) : ({ verdict: "FAIL" } as const);
  await endSprint(run, sprint, { ...end, reason: built.reason });
  return "failed";
}

/** Lands a sprint and ends it, or gives it fresh attempts to go on, on top of what has landed since. */
export async function tryLanding(
  run: SpecRun,
  branch: Landable,
  sprint: Sprint,
  proven: Proven,
): Promise<"completed" | "outdated" | Stop> {
  const landed = await landSprint(run, branch, sprint, proven);
  if (landed) {
    await endSprint(run, sprint, { verdict: landed.judgement.verdict, commit: landed.commit });
    return "completed";
  }
  if (run.signal.aborted) return interrupted;
  run.journal.append({ type: "attempts_renewed", task: sprint.id, outdated: true });
  return "outdated";
}

export interface Proven {
  kind: "proven";
  change: SprintChange;
  judgement: Judgement;
}

type Built = Proven | Exclude<BuildEnd, { kind: "done" }>;

/** Has a sprint built and judged in a copy of `start`. It lands nothing. */
async function buildSprint(run: SpecRun, sprint: Sprint, start: string): Promise<Built> {
  const { root, testsChanged = [] } = run;
  const copy = await sprintCopyAt(run, await openSprintCopy(run, sprint, start), start);
  placeDocuments(copy.folder, run.planned);
  let change: SprintChange = { start, tree: start, testsChanged };

  const task = taskOf(run.journal.run, sprint.id);
  const memory = createMemory();
  let last: { question: string; tree: string; examination: Examination } | undefined;

  const prepare = commitPreparer(run, sprint, gatesFor(run, sprint), (one) =>
    examineSprint(run, sprint, one, { memory }),
  );

  async function judge(claim: Claim, remarks?: Remark[]): Promise<Judgement> {
    const judged = await judgeMeant(claim, remarks);
    const prepared = await prepare(change, judged);
    change = prepared.change;
    return prepared.judgement;
  }

  /** Files that the suite is seen to write are left out, if the work holds without them. */
  async function judgeMeant(claim: Claim, remarks?: Remark[]): Promise<Judgement> {
    const judged = await judgeFiles(claim, remarks);
    const takeBack = judged.verdict !== "FAIL" && (await copy.leftovers.afterJudging(change.tree, judged.suiteWrote));
    if (!takeBack) return judged;
    const without = await judgeFiles(claim, remarks);
    if (without.verdict !== "FAIL") return without;
    takeBack();
    return judgeFiles(claim, remarks);
  }

  async function judgeFiles({ summary, ...claim }: Claim, remarks?: Remark[]): Promise<Judgement> {
    await relock(copy, task);
    const written = await copy.snapshot();
    // Before the formatter, which would take a conflict's markers for text.
    const unsettled =
      (await findUnsettled(root, task, { since: start, start, tree: written })) ??
      (await findUnheeded(run, sprint, { start, tree: written }));
    if (unsettled) return decide(unsettled, remarks);
    // The gates have nothing new to say of the same files under the same claim.
    const question = JSON.stringify([written, claim]);
    const known = last?.question === question ? last : undefined;
    const tree = known?.tree ?? (await formatChange(root, { base: start, tree: written }, gatesFor(run, sprint)));
    const own = claim.testsChanged.filter((one) => !testsChanged.some(({ test }) => test === one.test));
    change = { ...claim, summary, start, tree, testsChanged: [...testsChanged, ...own] };
    // A reopened sprint's code may be right as it stands.
    const idle = !run.landed.has(sprint.id) && tree === (await treeOf(root, start));
    // Once the gates have passed, trying the changed tests first would mostly run them twice.
    const failFast = !last?.examination.gates.every(({ passed }) => passed) || last.examination.gates.length === 0;
    const examine = async () => (idle ? nothingDone : examineSprint(run, sprint, change, { memory, failFast }));
    last = known ?? { question, tree, examination: await examine() };
    return decide(last.examination, remarks);
  }

  const tests = run.tests.testCommand ? run.tests : await testsAt(root, start);
  const subjects = await recentSubjects(root, start);
  const job = { ...run, sprint, copy, tests, testsChanged, judge, subjects };
  const end = await proveAgain(job)
    .then((proven) => proven ?? chooseBuilder(run.wish).build(job))
    .finally(copy.close);
  if (end.kind !== "done") return end;
  const { judgement } = end;
  return (
    (await seekApproval(run, sprint, { ...change, folder: copy.folder }, judgement)) ?? {
      kind: "proven",
      change,
      judgement,
    }
  );
}

/** A commit that is only being carried over needs no builder, if what was claimed of it still holds. */
async function proveAgain({ sprint, journal, gates, signal, judge }: Job): Promise<BuildEnd | undefined> {
  const task = taskOf(journal.run, sprint.id);
  const earlier = waitingOf(journal.run, sprint.id);
  if (!earlier || earlier.asked) return undefined;
  if (earlier.claim && earlier.inputHash === sprint.inputHash && task.moved) {
    const remarks = task.judgement?.checks.filter(({ byBuilder, status }) => byBuilder && status === "WARN");
    const judgement = await judge(earlier.claim, remarks);
    if (signal.aborted) return interrupted;
    if (judgement.verdict !== "FAIL") {
      recordJudgement(journal, sprint.id, judgement);
      return { kind: "done", judgement };
    }
    const failed = judgement.checks.flatMap(({ name, status }) => (status === "FAIL" ? name : []));
    gates.onNotice?.(`"${sprint.title}" no longer holds as it was (${failed.join(", ")}), so it goes to the builder.`);
  }
  journal.append({ type: "attempts_renewed", task: sprint.id });
  return undefined;
}

/** A project that had no tests when the run began has those of the sprints that have landed since. */
async function testsAt(root: string, commit: string): Promise<SpecRun["tests"]> {
  const rules = await readRules(root, commit);
  return { testCommand: testCommandOf(rules), runner: suitesOf(rules)[0]?.runner };
}

/** The verifier only has a concern about an empty change, and that would land it. */
const nothingDone: Examination = {
  checks: [{ name: "work_done", status: "FAIL", evidence: "the builder changed no file" }],
  criteria: [],
  gates: [],
  failures: [{ kind: "code", files: [], output: "No file has changed. Make the change in the working folder." }],
};

async function examineSprint(
  run: SpecRun,
  sprint: Sprint,
  { start, tree, testsChanged, criteriaTests }: SprintChange,
  pace: Pick<ProofOptions, "memory" | "failFast">,
): Promise<Examination> {
  const { root } = run;
  // A reopened sprint's tests are already on the branch, so they are proven against the code before it first landed.
  // Its code may also be right as it stands, and then that first landing is the change to judge.
  const origin = run.landed.get(sprint.id)?.origin;
  const base = origin && tree === (await treeOf(root, start)) ? origin : start;
  const { criteria } = sprint;
  return examineChange({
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
    usersBase: run.usersBase,
    specBase: await specStart(root, run.spec.specId, run.planned?.sprints ?? [], start),
    sprint: true,
    ...pace,
  });
}

function gatesFor({ gates, journal }: SpecRun, { id, setUp }: Sprint): GateOptions {
  // A project with no feature yet has no behaviour whose tests could be tested.
  return {
    ...gates,
    ...(setUp && { setUp, deep: false }),
    onGate: (command) => journal.onActivity?.({ kind: "gate", task: id, command }),
  };
}

type Landable = Pick<SpecBranch, "tip" | "moveTo">;

/**
 * Commits a change on the branch, proven on the very tree that it lands on. Undefined when other sprints have landed
 * since and the change does not hold on top of them. The caller lets one landing through at a time.
 */
async function landSprint(
  run: SpecRun,
  branch: Landable,
  sprint: Sprint,
  built: Proven,
): Promise<{ commit: string; judgement: Judgement } | undefined> {
  const { root, journal } = run;
  const { tip } = branch;
  let { change, judgement } = built;
  // A fleet's state from an earlier release has no message.
  if (tip !== change.start || change.message === undefined) {
    const tree = await rebaseTree(root, { base: change.start, tree: change.tree, onto: tip });
    if (tree === undefined) return undefined;
    const task = taskOf(journal.run, sprint.id);
    if (await findUnsettled(root, task, { since: change.start, start: tip, tree })) return undefined;
    const examine = (one: SprintChange) => examineSprint(run, sprint, one, { failFast: true });
    const moved = { ...change, start: tip, tree, message: undefined };
    const remarks = judgement.checks.filter(({ byBuilder }) => byBuilder);
    const prepare = commitPreparer(run, sprint, gatesFor(run, sprint), examine);
    ({ change, judgement } = await prepare(moved, decide(await examine(moved), remarks)));
    if (change.message === undefined || run.signal.aborted) return undefined;
    recordJudgement(journal, sprint.id, judgement);
  }
  const commit = await commitTree(root, change.tree, tip, change.message);
  // Whichever builder made it, a replay proves the commit again by this.
  const { summary, criteriaTests, testsChanged } = change;
  journal.append({ type: "work_claimed", task: sprint.id, claim: { summary, criteriaTests, testsChanged } });
  await branch.moveTo(commit);
  for (const message of judgement.unexamined ?? []) run.gates.onNotice?.(`${sprint.title}: ${message}`);
  return { commit, judgement };
}
