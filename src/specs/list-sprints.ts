import type { Sprint } from "../formats/sprint/sprint.js";
import { staysFailed, taskOf } from "../journal/run-state.js";
import { endSprint } from "./end-sprint.js";
import type { SpecRun } from "./spec-run.js";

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
    if (!landing && task.end && !settled) journal.append({ type: "attempts_renewed", task: sprint.id });
  }
}
