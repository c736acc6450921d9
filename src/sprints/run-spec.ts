import { type Diagnostic, error, Refusal, warning } from "../formats/diagnostic.js";
import { latestRunOf, type RunSubject, withRunLock } from "../journal/find-run.js";
import { shellWord } from "../journal/next-command.js";
import { conductRun, type RunEnd, refuseHint } from "../runs/conduct-run.js";
import { startHistory } from "../workspace/empty-project.js";
import { checkReadiness } from "./check-readiness.js";
import { clarificationGate } from "./clarification-gate.js";
import { endSpec, listSprints, setSpecStatus } from "./end-spec.js";
import { findSpec, type SpecFile } from "./find-spec.js";
import { refuseIfOnFleet } from "./fleet-refs.js";
import { loadSprints } from "./load-sprints.js";
import { everLanded, openSprints, planReplay } from "./plan-replay.js";
import { readPlannedWork } from "./planned-work.js";
import { cutBranch, warnOfWaiting } from "./replay.js";
import { runSprints } from "./run-sprints.js";
import { startsEmpty, withSetUp } from "./set-up-sprint.js";
import { SpecBranch } from "./spec-branch.js";
import type { SpecSetting } from "./spec-run.js";
import { hasUnmetFeedback, isReplaying } from "./unmet-feedback.js";

/** Runs or resumes a spec. While the clarification gate is shut there is no run, only the reasons. */
export async function runSpec(
  setting: SpecSetting,
  specFile: SpecFile,
): Promise<RunEnd | { run?: undefined; diagnostics: Diagnostic[] }> {
  const waiting = clarificationGate(specFile);
  if (waiting.length > 0 && !setting.fleet?.cancel) return { diagnostics: waiting };

  const { root } = setting;
  const { specId } = specFile.spec;
  const subject = { kind: "spec", subject: specId, file: specFile.file } as const;
  return withRunLock(root, subject, async () => {
    const followed = await setting.fleet?.rejoin(setting, specFile);
    if (followed) return followed;
    await refuseIfOnFleet(root, specId);
    return begin(setting, subject, specFile);
  });
}

async function begin(setting: SpecSetting, subject: RunSubject, specFile: SpecFile): Promise<RunEnd> {
  const { root, fleet, again = false } = setting;
  const { file, subject: specId } = subject;
  if (startsEmpty(root, specFile)) await startHistory(root);
  const branch = await SpecBranch.open(root, specId, { fromHead: again });
  const loaded = loadSprints(root, specFile, { write: true });
  // Loading the sprints may have raised its version and listed them.
  const { spec } = findSpec(root, file);
  const previous = again ? undefined : latestRunOf(root, subject);
  const from = branch.tip;
  // A fleet's models are its workers' own.
  const builders = fleet ? { root, wish: setting.wish } : setting;
  const { sprints, diagnostics } = await withSetUp(builders, { spec, file }, loaded.sprints, {
    tip: from,
    landed: await everLanded(root, specId, from, previous),
  });
  for (const { message } of diagnostics) setting.gates.onNotice?.(message);
  const replay = await planReplay(root, { specId, tip: from, sprints, previous, staysOnBase: fleet !== undefined });
  const { landed, waiting, usersBase } = replay;
  branch.tip = replay.onto;
  const notes = [...loaded.diagnostics, ...diagnostics, ...replay.notes];
  const open = openSprints(sprints, landed);
  const isFinished = open.length === 0 && waiting.length === 0;
  if (isFinished)
    refuseHint(
      setting.hint,
      previous,
      `to have landed work changed: specproof revise ${shellWord(specId)} ${shellWord(setting.hint ?? "")}`,
    );
  if (fleet && waiting.length > 0) {
    const fix = "run this without --temporal; or add --again, to build every unapplied sprint anew";
    throw new Refusal(
      error("replay_on_fleet", `commits of ${branch.name} must be replaced, which a fleet cannot do`, { fix }),
    );
  }
  const handOver = isFinished ? undefined : await fleet?.prepare(root, specId, branch, open);
  const toBuild = open.filter(
    ({ id, inputHash }) => !waiting.some((one) => one.task === id && one.inputHash === inputHash),
  );
  const tests = isFinished ? {} : await checkReadiness(setting, branch, toBuild, notes);

  if (again) notes.push(...(await startOver(branch, sprints.length - open.length)));

  const start = { ...subject, title: spec.title, branch: branch.name };
  const verdict = previous?.verdict;
  // A fleet keeps its own time, since it works on while no client does.
  return conductRun(fleet ? { ...setting, budget: {} } : setting, start, previous, async (journal, diagnostics) => {
    diagnostics.push(...notes);
    const run = {
      ...setting,
      spec,
      planned: readPlannedWork(root, spec, loaded.sprints),
      journal,
      tests,
      landed,
      usersBase,
    };
    // Revising applied work takes no commit off the branch, and is still something to undo on its own.
    const revises = !fleet && !isReplaying(journal.run, from) && open.some((one) => hasUnmetFeedback(run, one));
    if (revises && replay.onto === from) await branch.moveTo(from);
    if (revises || replay.onto !== from) await cutBranch(run, branch, replay, { from, verdict, sprints });
    await listSprints(run, sprints, open);
    if (isFinished) return endSpec(run, branch, diagnostics);
    setSpecStatus(root, file, "in-progress");
    const stop = await (handOver ? handOver(run, sprints) : runSprints(run, branch, open)).finally(() =>
      diagnostics.push(...warnOfWaiting(journal.run)),
    );
    return stop ?? endSpec(run, branch, diagnostics);
  });
}

/** Clears the branch, and says what became of earlier work. `applied` sprints are in the user's own history, and stay. */
async function startOver(branch: SpecBranch, applied: number): Promise<Diagnostic[]> {
  const notes: Diagnostic[] = [];
  const shelved = await branch.shelve();
  if (shelved)
    notes.push(warning("branch_restarted", `${branch.name} starts over; its commits are kept as ${shelved}`));
  if (applied > 0) {
    const message = `--again does not rebuild sprints that are already on your branch (${applied} of them)`;
    notes.push(warning("already_applied", message, { fix: "git revert their commits, and run this again" }));
  }
  return notes;
}
