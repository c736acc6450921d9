import { type Diagnostic, error, warning } from "../formats/diagnostic.js";
import { listSome } from "../formats/figures.js";
import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { isDone, type Verdict } from "../formats/verdict.js";
import { resumeCommand, shellWord } from "../journal/next-command.js";
import { staysFailed, taskOf, waitingOf } from "../journal/run-state.js";
import { checkBase } from "../proof/check-base.js";
import { endSprint } from "./end-sprint.js";
import { findSpec } from "./find-spec.js";
import { warnOfLeftOff } from "./replay.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";
import { unlandedFolders } from "./unlanded-work.js";
import { updateSpec } from "./update-spec.js";

/** Brings the journal into line with git, which a crash or another machine may have left ahead of it. */
export async function listSprints(run: SpecRun, sprints: Sprint[], open: Sprint[]): Promise<void> {
  const { journal } = run;
  const tasks = sprints.map(({ id, title, dependsOn, criteria }) => ({
    id,
    title,
    dependsOn,
    criteria: criteria.map(({ id, text }) => ({ id, text })),
  }));
  journal.append({ type: "tasks_listed", tasks });
  for (const sprint of sprints) {
    const task = taskOf(journal.run, sprint.id);
    const landing = open.includes(sprint) ? undefined : run.landed.get(sprint.id);
    if (landing && landing.commit !== task.end?.commit)
      await endSprint(run, sprint, { verdict: landing.verdict, commit: landing.commit });
    const settled = staysFailed(task, run.hint) && task.inputHash === sprint.inputHash;
    // A commit that is yet to be replayed may need no attempt at all.
    const onlyWaited = task.end?.verdict === "BLOCKED" && !task.end.gaveUp && waitingOf(journal.run, task.id);
    if (!landing && task.end && !settled && !onlyWaited) journal.append({ type: "attempts_renewed", task: sprint.id });
  }
}

export async function endSpec(run: SpecRun, branch: SpecBranch, diagnostics: Diagnostic[]): Promise<Verdict> {
  const { tasks, file, subject } = run.journal.run;
  diagnostics.push(...(await warnOfLeftOff(run.root, subject, branch.tip)));
  if ([...tasks.values()].every(({ end }) => isDone(end?.verdict))) setSpecStatus(run.root, file, "completed");
  return concludeSpec(run, branch, diagnostics);
}

/** The verdict on a spec whose sprints have all ended. Why it falls short is added to `diagnostics`. */
async function concludeSpec(run: SpecRun, branch: SpecBranch, diagnostics: Diagnostic[]): Promise<Verdict> {
  const { root, journal } = run;
  const tasks = [...journal.run.tasks.values()];
  const folders = await unlandedFolders(root, journal.run);
  for (const task of tasks.filter(({ end }) => end?.verdict === "FAIL")) {
    const fix = `edit its work in ${folders.get(task.id) ?? "its folder"} or add --hint "…" if you can help, then: ${resumeCommand(journal.run)}`;
    diagnostics.push(error("sprint_failed", `"${task.title}" did not land\n${task.end?.reason}`, { fix }));
  }
  for (const { title, end } of tasks.filter((task) => task.end?.gaveUp)) {
    const fix = `mend the spec or add --hint "…", then: ${resumeCommand(journal.run)}`;
    diagnostics.push(error("builder_gave_up", `the builder gave up on "${title}": ${end?.reason}`, { fix }));
  }
  if (tasks.some(({ end }) => end?.verdict === "FAIL")) return "FAIL";
  if (tasks.some(({ end }) => end?.gaveUp)) return "BLOCKED";
  if (!tasks.every(({ end }) => isDone(end?.verdict))) return "FAIL";

  const { failing, failingGates, hasKnownFailures } = await checkBase({
    ...run.gates,
    root,
    base: branch.tip,
    mayNotLoad: true,
  });
  const red = [...failing, ...failingGates].map(({ name }) => name);
  if (red.length > 0) {
    const message = `every sprint landed, but these still fail on ${branch.name}: ${listSome(red)}`;
    // A commit on the user's own branch counts only once that branch holds the sprints.
    const fix = `mend them, or list tests under knownFailures in specproof.yaml, and commit that after: specproof apply ${shellWord(journal.run.subject)}`;
    diagnostics.push(error("tests_still_failing", message, { fix }));
    return "FAIL";
  }
  if (hasKnownFailures) diagnostics.push(warning("known_failures", "tests listed under knownFailures still fail"));
  return !hasKnownFailures && tasks.every(({ end }) => end?.verdict === "PASS") ? "PASS" : "DONE_WITH_CONCERNS";
}

export function setSpecStatus(root: string, file: string, status: "in-progress" | "completed"): void {
  if (findSpec(root, file).spec.status !== status) updateSpec(root, file, [{ path: ["status"], value: status }]);
}
