import { interrupted } from "../engine/ask-model.js";
import type { Sprint } from "../formats/sprint/sprint.js";
import { taskOf } from "../journal/run-state.js";
import type { Stop } from "../models/model.js";
import { buildSprint, type Proven } from "./build-sprint.js";
import { endSprint, markSprint } from "./end-sprint.js";
import { type Landable, landSprint } from "./land-sprint.js";
import type { SpecRun } from "./spec-run.js";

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

/** Lands a sprint and ends it, or gives it fresh attempts to be built again on top of what has landed since. */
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
  run.journal.append({ type: "attempts_renewed", task: sprint.id });
  return "outdated";
}
