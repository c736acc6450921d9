import pLimit from "p-limit";
import { cancelsOthers, interrupted } from "../engine/ask-model.js";
import { taskOf } from "../journal/run-state.js";
import type { Stop } from "../models/model.js";
import { drive } from "../schedule/drive.js";
import { createSchedule, type JobOutcome } from "../schedule/schedule.js";
import { buildSprint } from "./build-sprint.js";
import { endSprint, markSprint } from "./end-sprint.js";
import { landSprint } from "./land-sprint.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";
import type { Sprint } from "./sprint.js";

/** Builds the open sprints side by side and lands them one at a time. Returns why the run has to stop, if it does. */
export async function runSprints(whole: SpecRun, branch: SpecBranch, open: Sprint[]): Promise<Stop | undefined> {
  const halting = new AbortController();
  const signal = AbortSignal.any([whole.signal, halting.signal]);
  const run = { ...whole, signal, gates: { ...whole.gates, signal } };
  const oneAtATime = pLimit(1);
  let stop: Stop | undefined;

  /** A change that no longer holds on the branch goes round again on top of it, which only a new landing can cause. */
  async function buildAndLand(sprint: Sprint): Promise<Stop | "completed" | "failed"> {
    markSprint(run.root, sprint, "in-progress");
    while (!signal.aborted) {
      const built = await buildSprint(run, sprint, branch.tip);
      if (built.kind === "stop") return built;
      if (built.kind === "failed") {
        await endSprint(run, sprint, { verdict: "FAIL", reason: built.reason });
        return "failed";
      }
      const landed = await oneAtATime(() => landSprint(run, branch, sprint, built));
      if (landed) {
        await endSprint(run, sprint, { verdict: landed.judgement.verdict, commit: landed.commit });
        return "completed";
      }
      if (!signal.aborted) run.journal.append({ type: "attempts_renewed", task: sprint.id });
    }
    return interrupted;
  }

  async function start(sprint: Sprint): Promise<JobOutcome> {
    // After a crash, a sprint that had already failed in this run stays failed.
    if (taskOf(run.journal.run, sprint.id).end?.verdict === "FAIL") return "failed";
    const end = await buildAndLand(sprint).catch((thrown: unknown) => {
      if (signal.aborted) return interrupted;
      halting.abort();
      throw thrown;
    });
    if (typeof end === "string") return end;
    stop ??= end;
    if (cancelsOthers(end)) halting.abort();
    return "halted";
  }

  const byId = new Map(open.map((sprint) => [sprint.id, sprint]));
  const jobs = open.map((sprint) => ({ id: sprint, needs: sprint.dependsOn.flatMap((id) => byId.get(id) ?? []) }));
  await drive(createSchedule(jobs, "listed"), {
    slots: (await run.models.builder()).slots,
    start,
    drop({ id, dependsOn }) {
      const reason = `it waits for ${dependsOn.filter((need) => !taskOf(run.journal.run, need).end?.commit).join(", ")}`;
      run.journal.append({ type: "task_ended", task: id, verdict: "BLOCKED", modified: [], deleted: [], reason });
    },
  });
  return stop;
}
