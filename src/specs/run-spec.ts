import { conductRun, type RunEnd } from "../engine/conduct-run.js";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { isDone } from "../formats/verdict.js";
import { latestRunOf } from "../journal/find-run.js";
import { withRunLock } from "../journal/lock-run.js";
import { checkReadiness } from "./check-readiness.js";
import { clarificationGate } from "./clarification-gate.js";
import { concludeSpec } from "./conclude-spec.js";
import { findSpec, type SpecFile } from "./find-spec.js";
import { landedSprints } from "./landed-sprints.js";
import { listSprints } from "./list-sprints.js";
import { loadSprints } from "./load-sprints.js";
import { runSprints } from "./run-sprints.js";
import { SpecBranch } from "./spec-branch.js";
import type { SpecSetting } from "./spec-run.js";
import { updateSpec } from "./update-spec.js";

/** Runs or resumes a spec. While the clarification gate is shut there is no run, only the reasons. */
export async function runSpec(
  setting: SpecSetting,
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

    if (again) notes.push(...(await startOver(branch, sprints.length - open.length)));

    const start = { ...subject, title: spec.title, branch: branch.name };
    return conductRun(setting, start, again ? undefined : latestRunOf(root, subject), async (journal, diagnostics) => {
      diagnostics.push(...notes);
      const run = { ...setting, spec, journal, tests, landed };
      await listSprints(run, sprints, open);
      if (open.length > 0) {
        setSpecStatus(root, file, "in-progress");
        const stop = await runSprints(run, branch, open);
        if (stop) return stop;
      }
      const allLanded = [...journal.run.tasks.values()].every(({ end }) => isDone(end?.verdict));
      if (allLanded) setSpecStatus(root, file, "completed");
      return concludeSpec(run, branch, diagnostics);
    });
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

function setSpecStatus(root: string, file: string, status: "in-progress" | "completed"): void {
  if (findSpec(root, file).spec.status !== status) updateSpec(root, file, [{ path: ["status"], value: status }]);
}
