import type { Sprint } from "../formats/sprint/sprint-contract-schema.js";
import { taskOf } from "../journal/run-state.js";
import { interrupted } from "../models/ask-model.js";
import { cancelsOthers, type Stop } from "../models/model.js";
import { type Crew, conductSprints, type SprintStage } from "./conduct-sprints.js";
import { blockSprint } from "./end-sprint.js";
import { landedSprints } from "./landed-sprints.js";
import { carryCommit, orderReplay } from "./replay.js";
import type { SpecBranch } from "./spec-branch.js";
import type { SpecRun } from "./spec-run.js";
import { type Proven, tryBuilding, tryLanding } from "./sprint.js";

/** Runs the open sprints in this process. Returns why the run has to stop, if it does. */
export async function runSprints(whole: SpecRun, branch: SpecBranch, open: Sprint[]): Promise<Stop | undefined> {
  const halting = new AbortController();
  const signal = AbortSignal.any([whole.signal, halting.signal]);
  const landed = new Map(whole.landed);
  const run = { ...whole, landed, signal, gates: { ...whole.gates, signal } };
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

  const crew: Crew = {
    slots: 1,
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
  };

  // A commit may rest on any before it, whatever the spec says, so a replay takes one at a time.
  const queue = orderReplay(run.journal.run, open);
  const rest = open.filter((sprint) => !queue.includes(sprint));
  for (const [at, next] of queue.entries()) {
    const stop = typeof next === "string" ? await carryCommit(run, branch, next) : await conductSprints([next], crew);
    if (stop) return stop;
    if (typeof next === "string") {
      for (const [id, landing] of await landedSprints(run.root, run.spec.specId, branch.tip)) landed.set(id, landing);
    } else if (!taskOf(run.journal.run, next.id).end?.commit) {
      for (const later of [...queue.slice(at + 1), ...rest])
        if (typeof later !== "string") blockSprint(run.journal, later.id, [next.id]);
      return undefined;
    }
  }
  return rest.length > 0 ? conductSprints(rest, { ...crew, slots: (await run.models.builder()).slots }) : undefined;
}
