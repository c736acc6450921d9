import type { BuilderWish } from "../config/settings.js";
import type { BuilderName } from "../journal/events.js";
import { type RunState, taskOf } from "../journal/run-state.js";
import { isSmall, type Model } from "../models/model.js";
import { Agent } from "./agent/agent.js";
import { agentBuilder } from "./agent/agent-builder.js";
import type { BuildEnd, Builder, Job } from "./builder.js";
import { planBuilder, storedPlan } from "./plan/plan-builder.js";
import { cannotCallTools, toolsBuilder } from "./tools/tools-builder.js";

/** The instructions, the sprint and one file that has been read need about this much. */
const leastWindowForTools = 8000;

interface Choice {
  name: BuilderName;
  /** Ends the sentence "It builds with … because". */
  reason: string;
  /** It holds for the run's other sprints too. */
  forRun?: boolean;
}

/** Whether a model can be left to find its own way, as setting a project up takes. */
export function canConverse(model: Model): boolean {
  return model instanceof Agent || (!isSmall(model) && (model.contextTokens ?? Infinity) >= leastWindowForTools);
}

/** The builder that suits each job, which is recorded in the journal. Under `auto`, `tools` can give way to `plan`. */
export function chooseBuilder(wish: BuilderWish): Builder {
  const isAuto = wish.builder === "auto";
  const builders: Record<BuilderName, Builder> = {
    tools: toolsBuilder({ mayDecline: isAuto }),
    plan: planBuilder,
    agent: agentBuilder,
  };
  function buildWith(job: Job, { name, reason, forRun }: Choice): Promise<BuildEnd> {
    const task = taskOf(job.journal.run, job.sprint.id);
    if (task.builder?.name !== name)
      job.journal.append({ type: "builder_chosen", task: task.id, builder: name, reason, forRun });
    return builders[name].build(job);
  }
  return {
    async build(job) {
      const end = await buildWith(job, await choose(job, wish));
      const declined = isAuto && end.kind === "stop" && end.code === cannotCallTools;
      if (declined && job.sprint.setUp)
        return { ...end, fix: "setting a project up takes tools: name another model, or add --builder plan" };
      return declined ? buildWith(job, { name: "plan", reason: end.reason, forRun: true }) : end;
    },
  };
}

async function choose({ sprint, models, journal }: Job, { builder, separatePlanner }: BuilderWish): Promise<Choice> {
  const plan = (reason: string): Choice => ({ name: "plan", reason });
  const model = await models.builder();
  if (model instanceof Agent) return { name: "agent", reason: `${model.name} is named` };
  if (builder !== "auto") return { name: builder, reason: "it was asked for" };
  if (sprint.setUp) return { name: "tools", reason: "setting a project up takes commands" };
  const earlier = earlierChoice(journal.run, sprint.id);
  if (earlier) return earlier;
  if (storedPlan(journal.root, sprint)) return plan("the sprint has a plan file");
  if (separatePlanner) return plan("a separate planner is named");
  if (models.stronger) return plan("a stronger model is named");
  if (isSmall(model)) return plan("the model is too small to work with tools");
  if ((model.contextTokens ?? Infinity) < leastWindowForTools)
    return plan("the window is too small for a conversation");
  return { name: "tools", reason: "one model does all the work" };
}

/** A resumed run keeps its builder. A journal that has steps and names none is from before there was a choice. */
function earlierChoice(run: RunState, id: string): Choice | undefined {
  const tasks = [...run.tasks.values()];
  const { builder: own } = taskOf(run, id);
  if (own && own.name !== "agent") return own;
  if (tasks.some(({ builder, steps }) => !builder && steps.size > 0))
    return { name: "plan", reason: "the run began with it", forRun: true };
  return tasks.find(({ builder }) => builder?.forRun)?.builder;
}
