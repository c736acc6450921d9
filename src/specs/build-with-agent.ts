import type { Agent } from "../agents/agent.js";
import { askModel } from "../engine/ask-model.js";
import { workUntilProven } from "../engine/work-until-proven.js";
import { stepOf, taskOf } from "../journal/run-state.js";
import type { Model, Stop } from "../models/model.js";
import type { Judgement } from "../proof/judgement.js";
import { treeOf } from "../workspace/commit-tree.js";
import { briefAgent, describeFailures } from "./brief-agent.js";
import type { Built, Change } from "./build-sprint.js";
import { type AgentCopy, furnishCopy } from "./furnish-copy.js";
import type { SpecRun } from "./spec-run.js";
import type { Sprint } from "./sprint.js";

/** To the journal, an agent's sprint is this one step, and each turn is an attempt at it. */
const step = 1;

interface Assignment {
  agent: Agent;
  start: string;
  folder: string;
  judge(change: Change): Promise<Judgement>;
}

/** Gives a sprint to an agent until its work is proven or its turns run out. It carries on from where the journal is. */
export async function buildWithAgent(run: SpecRun, sprint: Sprint, assignment: Assignment): Promise<Built> {
  const { root, journal, signal, testsChanged = [] } = run;
  const { agent, start, folder, judge } = assignment;
  const task = sprint.id;
  const copy = await furnishCopy(run, folder, start);
  const outline = { id: step, type: "agent", description: sprint.title, dependsOn: [], hash: sprint.inputHash };
  journal.append({ type: "task_planned", task, steps: [outline] });
  const state = stepOf(taskOf(journal.run, task), step);

  const change = { start, tree: "", testsChanged };
  const result = await workUntilProven(
    { journal, taskId: task, signal },
    {
      async work() {
        if (state.status === "pending" && state.attempts < agent.turns) {
          const stop = await takeTurn(run, task, agent, copy, briefAgent(run, sprint, state.repair?.reason));
          if (stop) return stop;
        }
        if (state.status !== "completed") journal.append({ type: "step_ended", task, step, status: "completed" });
        return undefined;
      },
      async judge() {
        change.tree = await copy.snapshot();
        // A reopened sprint's code may be right as it stands.
        const idle = !run.landed.has(task) && change.tree === (await treeOf(root, start));
        return idle ? nothingDone : judge(change);
      },
      planRepair: (failures) =>
        state.attempts < agent.turns
          ? { by: "builder", steps: [{ id: step, reason: describeFailures(failures) }] }
          : undefined,
    },
  );
  if (result.kind === "done") return { kind: "proven", change, judgement: result.judgement };
  if (result.kind === "stop" || !state.refusal) return result;
  return { ...result, reason: `${result.reason}\n${agent.name}'s last turn: ${state.refusal.problem}` };
}

/** The verifier only has a concern about an empty change, and that would land it. */
const nothingDone: Judgement = {
  verdict: "FAIL",
  checks: [{ name: "work_done", status: "FAIL", evidence: "the agent changed no file" }],
  criteria: [],
  gates: [],
  failures: [{ kind: "code", files: [], output: "No file has changed. Make the change in the working folder." }],
};

/** An agent that crashes with nothing done cannot work at all, as a server that is down, and that costs no turn. */
async function takeTurn(
  { journal, budget, signal }: SpecRun,
  task: string,
  agent: Agent,
  copy: AgentCopy,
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
    { journal, task, step, model, role: "builder", budget },
    { messages: [{ role: "user", content: prompt }], signal },
    async (text) => ({ accepted: { output: journal.blobs.keep(text), over: "" } }),
  );
  return end.kind === "stop" ? end : undefined;
}
