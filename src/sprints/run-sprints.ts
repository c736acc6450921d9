import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { interrupted } from "../models/ask-model.js";
import { cancelsOthers, type Stop } from "../models/model.js";
import { conductSprints, type SprintStage } from "./conduct-sprints.js";
import { blockSprint } from "./end-sprint.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";
import { type Proven, tryBuilding, tryLanding } from "./sprint.js";

/** Runs the open sprints in this process. Returns why the run has to stop, if it does. */
export async function runSprints(whole: SpecRun, branch: SpecBranch, open: Sprint[]): Promise<Stop | undefined> {
  const halting = new AbortController();
  const signal = AbortSignal.any([whole.signal, halting.signal]);
  const run = { ...whole, signal, gates: { ...whole.gates, signal } };
  const sprints = new Map(open.map((sprint) => [sprint.id, sprint]));
  const waiting = new Map<string, Proven>();

  const guarded = (work: (sprint: Sprint) => Promise<SprintStage | Stop>) => async (id: string) => {
    try {
      const sprint = sprints.get(id);
      if (!sprint) throw new Error(`${id} is not an open sprint`);
      return await work(sprint);
    } catch (thrown) {
      if (signal.aborted) return interrupted;
      halting.abort();
      throw thrown;
    }
  };

  return conductSprints(open, {
    slots: (await run.models.builder()).slots,
    build: guarded(async (sprint) => {
      const built = await tryBuilding(run, sprint, branch.tip);
      if (typeof built === "string" || built.kind === "stop") return built;
      waiting.set(sprint.id, built);
      return "proven";
    }),
    land: guarded(async (sprint) => {
      const proven = waiting.get(sprint.id);
      return proven ? tryLanding(run, branch, sprint, proven) : "outdated";
    }),
    block: (id) => blockSprint(run.journal, id),
    halt(stop) {
      if (cancelsOthers(stop)) halting.abort();
    },
  });
}
