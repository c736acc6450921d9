import type { Spec } from "../../../formats/spec/spec-schema.js";
import type { Sprint } from "../../../formats/sprint/sprint.js";
import type { Message, ModelRequest, Reply, Stop } from "../../../models/model.js";
import { estimatePrompt } from "../../../models/model.js";
import { isDocument } from "../../../models/syntax/language-of.js";
import { readAsset } from "../../../workspace/package-file.js";
import { askAfterLooking, type Sight } from "../../tools/looking.js";
import { clipText } from "./clip-text.js";
import { dialectOf } from "./dialect-of.js";
import { codeFile } from "./map-repository.js";
import { namedNewSources } from "./named-sources.js";
import { type Asked, replySchema } from "./outline-schema.js";
import { outlineInstructions, plannerMessages } from "./planner-messages.js";
import type { Checked, Planning } from "./planning.js";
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
  /** Old tests that the user lets the sprint change. */
  mayChange?: string[];
  signal?: AbortSignal;
  contextTokens?: number;
  smallPlanner?: boolean;
  smallBuilder?: boolean;
  /** Given when the planner may read and search before it answers. */
  sight?: Sight;
  ask(request: ModelRequest): Promise<Reply | Stop>;
}

export type Planned = { kind: "plan"; document: object } | { kind: "failed"; reason: string } | Stop;

const attempts = 3;
/** With no known window, this still keeps the map from drowning the sprint. */
const assumedWindow = 16_384;

/** Asks a planner for a sprint's bridge plan, and has it put right what is wrong. The plan is strictly valid. */
export async function planSprint(options: PlanSprintOptions): Promise<Planned> {
  const { sprint, smallPlanner, smallBuilder } = options;
  const planning = await openPlanning(options);
  const existing = [...planning.files.values()].filter(({ path }) => codeFile.test(path));
  const sources = existing.filter(({ isTest }) => !isTest).map(({ path }) => path);
  const named = namedNewSources(planning);
  const nearestCode = named[0] ?? existing[0]?.path;
  const hasTests = existing.length > sources.length;
  const tested = sprint.criteria.filter(({ method }) => method === "test").map(({ id }) => id);
  const choosesTests = hasTests && tested.length > 0 && !smallPlanner && !smallBuilder;
  const isForeign = nearestCode === undefined || dialectOf(nearestCode) === undefined;
  const asked: Asked = {
    askTestFile: isForeign ? "new" : choosesTests && named.length === 0 ? "existing" : undefined,
    askRead: sources.length > 0,
    askTestsChanged: hasTests,
    askWholeFeature: !smallPlanner,
    askNamesFor: choosesTests ? tested : [],
  };
  // A planner that has gone wrong once chooses among the paths that the sprint names and the likeliest that exist.
  const documents = [...planning.files.keys()].filter(isDocument).slice(0, smallPlanner ? 0 : 3);
  const paths = named.length > 0 ? [...named, ...sources.slice(0, 8), ...documents] : undefined;

  const end = await askPlanner(options, planning, {
    instructions: outlineInstructions(asked),
    schema: (attempt) => ({
      name: "sprint_outline",
      schema: replySchema({ ...asked, paths: attempt > 0 ? paths : undefined }),
    }),
    read: (text) => readPlannerReply(planning, text),
  });
  if ("kind" in end) return end;
  if ("value" in end) return { kind: "plan", document: end.value.document };
  const reason = `the planner gave no usable plan in ${attempts} attempts: ${end.problems.join(" ")}`;
  return { kind: "failed", reason };
}

export async function openPlanning(options: PlanSprintOptions): Promise<Planning> {
  const { folder, spec, sprint, runner, testCommand, smallBuilder, contextTokens = assumedWindow } = options;
  const survey = await surveySprint(folder, spec, sprint);
  return { ...survey, folder, spec, sprint, runner, testCommand, contextTokens, smallBuilder };
}

interface Inquiry<Value> {
  instructions: string;
  closing?: Record<string, string | undefined>;
  schema(attempt: number): ModelRequest["schema"];
  read(text: string): Checked<Value>;
}

/** Asks until the answer can be used. Doubts are guesses, so the planner hears them once and then decides. */
export async function askPlanner<Value extends { doubts: string[] }>(
  { ask, sight, signal, hint, mayChange = [] }: PlanSprintOptions,
  planning: Planning,
  { instructions, closing, schema, read }: Inquiry<Value>,
): Promise<Checked<Value> | Stop> {
  const { contextTokens, files } = planning;
  let opening = plannerMessages(planning, instructions, {
    ...closing,
    "Existing tests that the user allows to change": mayChange.map((test) => `- ${test}`).join("\n"),
    Hint: hint,
  });
  let repair: Message[] = [];
  let problems: string[] = [];
  let doubted: Value | undefined;
  for (let attempt = 0; attempt < attempts; attempt += 1) {
    const messages = [...opening, ...repair];
    const request = { messages, schema: schema(attempt), signal, temperature: attempt * 0.3, expectedTokens: 600 };
    const looked =
      attempt === 0 && sight && files.size > 0
        ? await askAfterLooking(ask, sight, { ...request, messages: invitedToLook(opening) })
        : undefined;
    const reply = looked?.reply ?? (await ask(request));
    if (reply.kind === "stop") return reply;
    const answer = reply.flaw === undefined ? read(reply.text) : { problems: [reply.flaw] };
    if ("value" in answer) {
      if (answer.value.doubts.length === 0 || doubted) return answer;
      doubted = answer.value;
    }
    if (looked) opening = withFindings(opening, looked.messages, contextTokens);
    problems = "value" in answer ? answer.value.doubts : answer.problems;
    const listed = problems
      .slice(0, 8)
      .map((problem) => `- ${problem}`)
      .join("\n");
    repair = [
      { role: "assistant", content: reply.text.slice(0, Math.floor(contextTokens / 3)) || "{}" },
      { role: "user", content: readAsset("prompts/planner-repair.md", { problems: listed }) },
    ];
  }
  return doubted ? { value: doubted } : { problems };
}

function invitedToLook(opening: Message[]): Message[] {
  return appended(opening, "system", readAsset("prompts/planner-look.md"));
}

/** Later attempts have a schema in place of tools, and some servers then refuse the calls, so their results go in as text. */
function withFindings(opening: Message[], looked: Message[], window: number): Message[] {
  const found = looked.flatMap(({ role, content }) => (role === "tool" ? content : [])).join("\n\n");
  const results = clipText(found, window * 0.8 - estimatePrompt(opening));
  return results ? appended(opening, "user", readAsset("prompts/planner-looked.md", { results })) : opening;
}

function appended(messages: Message[], role: Message["role"], text: string): Message[] {
  return messages.map((message) =>
    message.role === role ? { ...message, content: `${message.content}\n\n${text}` } : message,
  );
}
