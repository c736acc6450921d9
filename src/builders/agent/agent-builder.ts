import { agentType } from "../../journal/events.js";
import { stepOf, taskOf } from "../../journal/run-state.js";
import { askModel } from "../../models/ask-model.js";
import type { Model, Stop } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { describeFailures, describeSprint } from "../brief.js";
import type { BuildEnd, Builder, Job } from "../builder.js";
import { describeMove } from "../describe-move.js";
import { workUntilProven } from "../work-until-proven.js";
import { Agent } from "./agent.js";

/** To the journal, an agent's sprint is this one step, and each turn is an attempt at it. */
const step = 1;

/** Gives a sprint to a coding agent until its work is proven or its turns run out. */
export const agentBuilder: Builder = { build };

async function build(job: Job): Promise<BuildEnd> {
  const { sprint, copy, journal, signal } = job;
  const agent = await job.models.builder();
  if (!(agent instanceof Agent)) throw new Error(`${agent.name} is not an agent`);
  const task = sprint.id;
  await copy.furnish();
  const outline = { id: step, type: agentType, description: sprint.title, dependsOn: [], hash: sprint.inputHash };
  journal.append({ type: "task_planned", task, steps: [outline] });
  const state = stepOf(taskOf(journal.run, task), step);

  const result = await workUntilProven(
    { journal, taskId: task, signal },
    {
      async work() {
        if (state.status === "pending" && state.attempts < agent.turns) {
          const stop = await takeTurn(job, agent, brief(job, state.repair?.reason));
          if (stop) return stop;
        }
        if (state.status !== "completed") journal.append({ type: "step_ended", task, step, status: "completed" });
        return undefined;
      },
      judge: () =>
        job.judge({ summary: subjectIn(state.output && journal.blobs.text(state.output)), testsChanged: [] }),
      planRepair: (failures) =>
        state.attempts < agent.turns
          ? { by: "builder", steps: [{ id: step, reason: describeFailures(failures) }] }
          : undefined,
    },
  );
  if (result.kind !== "failed" || !state.refusal) return result;
  return { ...result, reason: `${result.reason}\n${agent.name}'s last turn: ${state.refusal.problem}` };
}

function subjectIn(reply = ""): string | undefined {
  return [...reply.matchAll(/^[*`]*Subject:[*` ]*(.+)/gm)].at(-1)?.[1]?.replace(/^([^`]*)`\s*$/, "$1");
}

/** All that an agent is told in a turn. Each turn is a fresh session, so each gets the whole of it. */
function brief(job: Job, failures: string | undefined): string {
  return [
    readPrompt(job.sprint.setUp ? "agent/set-up" : "agent/sprint"),
    describeSprint(job, { howToTest: ({ id }) => `\n  Comment above its test: \`spec: ${id}\`` }),
    describeMove(job),
    failures && readPrompt("agent/repair", { failures }),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** An agent that crashes with nothing done cannot work at all, as a server that is down, and that costs no turn. */
async function takeTurn(
  { sprint, copy, journal, budget, signal }: Job,
  agent: Agent,
  prompt: string,
): Promise<Stop | undefined> {
  const before = await copy.snapshot();
  const model: Model = {
    name: agent.name,
    slots: agent.slots,
    contextTokens: undefined,
    close: () => agent.close(),
    async ask() {
      const end = await agent.takeTurn("building", copy.folder, prompt, signal);
      return end.kind === "reply" && end.brokeOff && (await copy.snapshot()) === before ? agent.failure(end.flaw) : end;
    },
  };
  const end = await askModel(
    { journal, task: sprint.id, step, model, role: "builder", budget },
    { messages: [{ role: "user", content: prompt }], signal },
    async (text) => ({ accepted: { output: journal.blobs.keep(text), over: "" } }),
  );
  return end.kind === "stop" ? end : undefined;
}
