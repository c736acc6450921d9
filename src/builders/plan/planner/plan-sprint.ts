import type { Spec } from "../../../formats/spec/spec-schema.js";
import type { Sprint } from "../../../formats/sprint/sprint.js";
import type { Message, ModelRequest, Reply, Stop } from "../../../models/model.js";
import { readAsset } from "../../../workspace/package-file.js";
import { dialectOf } from "./dialect-of.js";
import { codeFile } from "./map-repository.js";
import { namedNewSources } from "./named-sources.js";
import { replySchema } from "./outline-schema.js";
import { plannerMessages } from "./planner-messages.js";
import type { Planning } from "./planning.js";
import { readPlannerReply } from "./read-planner-reply.js";
import { surveySprint } from "./survey-sprint.js";

export interface PlanSprintOptions {
  /** A checkout at the sprint's start. */
  folder: string;
  spec: Spec;
  sprint: Sprint;
  runner?: string;
  testCommand?: string;
  hint?: string;
  signal?: AbortSignal;
  contextTokens?: number;
  ask(request: ModelRequest): Promise<Reply | Stop>;
}

export type Planned = { kind: "plan"; document: object } | { kind: "failed"; reason: string } | Stop;

const attempts = 3;
/** With no known window, this still keeps the map from drowning the sprint. */
const assumedWindow = 16_384;

/** Asks a planner for a sprint's bridge plan, and has it put right what is wrong. The plan is strictly valid. */
export async function planSprint(options: PlanSprintOptions): Promise<Planned> {
  const { folder, spec, sprint, runner, testCommand, hint, signal, contextTokens = assumedWindow } = options;
  const survey = await surveySprint(folder, spec, sprint);
  const planning: Planning = { ...survey, folder, spec, sprint, runner, testCommand, contextTokens };
  const existing = [...survey.files.values()].filter(({ path }) => codeFile.test(path));
  const sources = existing.filter(({ isTest }) => !isTest).map(({ path }) => path);
  const named = namedNewSources(planning);
  const nearestCode = named[0] ?? existing[0]?.path;
  const asked = {
    askTestFile: nearestCode === undefined || dialectOf(nearestCode) === undefined,
    askRead: sources.length > 0,
    askTestsChanged: existing.length > sources.length,
  };
  const opening = plannerMessages(planning, { hint, ...asked });

  let repair: Message[] = [];
  let problems: string[] = [];
  let doubted: object | undefined;
  for (let attempt = 0; attempt < attempts; attempt += 1) {
    const messages = [...opening, ...repair];
    // A planner that has gone wrong once chooses among the paths that the sprint names and the likeliest that exist.
    const paths = attempt > 0 && named.length > 0 ? [...named, ...sources.slice(0, 8)] : undefined;
    const schema = { name: "sprint_outline", schema: replySchema({ ...asked, paths }) };
    const reply = await options.ask({ messages, schema, signal, temperature: attempt * 0.3, expectedTokens: 600 });
    if (reply.kind === "stop") return reply;
    const read = reply.flaw === undefined ? readPlannerReply(planning, reply.text) : { problems: [reply.flaw] };
    if ("value" in read) {
      if (read.value.doubts.length === 0 || doubted) return { kind: "plan", document: read.value.document };
      doubted = read.value.document;
    }
    problems = "value" in read ? read.value.doubts : read.problems;
    const listed = problems
      .slice(0, 8)
      .map((problem) => `- ${problem}`)
      .join("\n");
    repair = [
      { role: "assistant", content: reply.text.slice(0, Math.floor(contextTokens / 3)) || "{}" },
      { role: "user", content: readAsset("prompts/planner-repair.md", { problems: listed }) },
    ];
  }
  if (doubted) return { kind: "plan", document: doubted };
  return { kind: "failed", reason: `the planner gave no usable plan in ${attempts} attempts: ${problems.join(" ")}` };
}
