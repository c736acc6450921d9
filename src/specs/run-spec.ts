import { conductRun, type RunEnd, type RunSetting } from "../engine/conduct-run.js";
import { type Diagnostic, error, warning } from "../formats/diagnostic.js";
import { isDone, type Verdict } from "../formats/verdict.js";
import { latestRunOf } from "../journal/find-run.js";
import { withRunLock } from "../journal/lock-run.js";
import { taskOf } from "../journal/run-state.js";
import { checkBase } from "../proof/check-base.js";
import { checkReadiness, listSome } from "./check-readiness.js";
import { clarificationGate } from "./clarification-gate.js";
import { endSprint } from "./end-sprint.js";
import { findSpec, type SpecFile } from "./find-spec.js";
import { landedSprints } from "./landed-sprints.js";
import { loadSprints } from "./load-sprints.js";
import { sprintCopyOf } from "./open-sprint-copy.js";
import { runSprints } from "./run-sprints.js";
import { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";
import type { Sprint } from "./sprint.js";
import { updateSpec } from "./update-spec.js";

/** Runs or resumes a spec. While the clarification gate is shut there is no run, only the reasons. */
export async function runSpec(
  setting: RunSetting,
  specFile: SpecFile,
): Promise<RunEnd | { run?: undefined; diagnostics: Diagnostic[] }> {
  const waiting = clarificationGate(specFile);
  if (waiting.length > 0) return { diagnostics: waiting };

  const { root, again = false } = setting;
  const { file } = specFile;
  const { specId } = specFile.spec;
  const subject = { kind: "spec", subject: specId, file } as const;
  return withRunLock(root, subject, async () => {
    const branch = await SpecBranch.open(root, specId, { fromHead: again });
    const { sprints, diagnostics: notes } = loadSprints(root, specFile, { write: true });
    // Loading the sprints may have raised its version and listed them.
    const { spec } = findSpec(root, file);
    const landed = await landedSprints(root, specId, branch.tip);
    const open = sprints.filter(({ id, inputHash }) => landed.get(id)?.inputHash !== inputHash);
    const tests = open.length > 0 ? await checkReadiness(setting, branch, open, notes) : {};

    const shelved = again && (await branch.shelve());
    if (shelved)
      notes.push(warning("branch_restarted", `${branch.name} starts over; its commits are kept as ${shelved}`));
    const previous = again ? undefined : latestRunOf(root, subject);
    const retrying = previous?.phase === "ended";
    return conductRun(
      setting,
      { ...subject, title: spec.title, branch: branch.name },
      previous,
      async (journal, diagnostics) => {
        diagnostics.push(...notes);
        const run = { ...setting, spec, journal, tests, landed };
        await listSprints(run, sprints, open, retrying);
        if (open.length > 0) setSpecStatus(root, file, "in-progress");
        const stop = open.length > 0 ? await runSprints(run, branch, open) : undefined;
        if (stop) return stop;
        if ([...journal.run.tasks.values()].every(({ end }) => isDone(end?.verdict)))
          setSpecStatus(root, file, "completed");
        return concludeSpec(run, branch, diagnostics);
      },
    );
  });
}

/** Brings the journal into line with git, which a crash or another machine may have left ahead of it. */
async function listSprints(run: SpecRun, sprints: Sprint[], open: Sprint[], retrying: boolean): Promise<void> {
  const { journal } = run;
  const tasks = sprints.map(({ id, title, dependsOn, criteria }) => ({
    id,
    title,
    dependsOn,
    criteria: criteria.map(({ id, text }) => ({ id, text })),
  }));
  journal.append({ type: "tasks_listed", tasks });
  for (const sprint of sprints) {
    const { end, inputHash } = taskOf(journal.run, sprint.id);
    const landing = open.includes(sprint) ? undefined : run.landed.get(sprint.id);
    if (landing && landing.commit !== end?.commit)
      await endSprint(run, sprint, { verdict: landing.verdict, commit: landing.commit });
    // Resuming alone gives a failed sprint no fresh attempts, but something new to go on does.
    const hasNews = run.hint !== undefined || inputHash !== sprint.inputHash;
    if (!landing && end && (retrying || hasNews || end.verdict !== "FAIL"))
      journal.append({ type: "attempts_renewed", task: sprint.id });
  }
}

async function concludeSpec(run: SpecRun, branch: SpecBranch, diagnostics: Diagnostic[]): Promise<Verdict> {
  const { root, journal } = run;
  const tasks = [...journal.run.tasks.values()];
  for (const task of tasks.filter(({ end }) => end?.verdict === "FAIL")) {
    const fix = `run it again for fresh attempts, with --hint "…" or after editing its work in ${sprintCopyOf(root, journal.run.runId, task)}`;
    diagnostics.push(error("sprint_failed", `${task.id} did not land\n${task.end?.reason}`, { fix }));
  }
  if (!tasks.every(({ end }) => isDone(end?.verdict))) return "FAIL";

  const { failing, failingGates, hasKnownFailures } = await checkBase({ ...run.gates, root, base: branch.tip });
  const red = [...failing, ...failingGates];
  if (red.length > 0) {
    const message = `every sprint landed, but these still fail on ${branch.name}: ${listSome(red)}`;
    // A commit on the user's own branch counts only once that branch holds the sprints.
    const fix = "run specproof apply; then mend them, or list tests under knownFailures in specproof.yaml, and commit";
    diagnostics.push(error("tests_still_failing", message, { fix }));
    return "FAIL";
  }
  if (hasKnownFailures) diagnostics.push(warning("known_failures", "tests listed under knownFailures still fail"));
  return !hasKnownFailures && tasks.every(({ end }) => end?.verdict === "PASS") ? "PASS" : "DONE_WITH_CONCERNS";
}

function setSpecStatus(root: string, file: string, status: "in-progress" | "completed"): void {
  if (findSpec(root, file).spec.status !== status) updateSpec(root, file, [{ path: ["status"], value: status }]);
}
