import type { Spec } from "../../../formats/spec/spec-schema.js";
import type { PlannedWork } from "../../../formats/sprint/planned-work.js";
import type { Sprint } from "../../../formats/sprint/sprint-contract-schema.js";
import { isDocument } from "../../../languages/file-types.js";
import { isCode } from "../../../languages/index.js";
import type { Checked } from "../../../models/ask-until-valid.js";
import { askUntilValid, feedBack } from "../../../models/ask-until-valid.js";
import {
  estimatePrompt,
  estimateTokens,
  type Message,
  type ModelRequest,
  type Reply,
  type Stop,
  smallModelsShare,
} from "../../../models/model.js";
import { readPrompt } from "../../../models/read-prompt.js";
import { knownRunners } from "../../../runners/index.js";
import { describeHabit, describeWhole } from "../../brief.js";
import { clipText } from "../../repository/clip-text.js";
import { describeFiles, namedNewSources } from "../../repository/describe-repository.js";
import { askAfterLooking, type Sight } from "../../tools/looking.js";
import { type Asked, replySchema } from "./outline-schema.js";
import { dialectOf } from "./place-tests.js";
import { readPlannerReply } from "./read-planner-reply.js";
import { type SprintSurvey, surveySprint } from "./sprint-survey.js";

export interface PlanSprintOptions {
  /** A checkout at the sprint's start. */
  folder: string;
  spec: Spec;
  planned?: PlannedWork;
  sprint: Sprint;
  runner?: string;
  testCommand?: string;
  hint?: string;
  /** Old tests that the user lets the sprint change. */
  mayChange?: string[];
  /** Files that the sprint added in the commit which this work replaces. */
  addedEarlier?: string[];
  signal?: AbortSignal;
  contextTokens?: number;
  subjects?: string[];
  smallPlanner?: boolean;
  smallBuilder?: boolean;
  /** Given when the planner may read and search before it answers. */
  sight?: Sight;
  ask(request: ModelRequest): Promise<Reply | Stop>;
  /** Told why the last answer would not do. */
  onRejected?(problems: string[]): void;
}

type Planned = { kind: "plan"; document: object } | { kind: "failed"; reason: string } | Stop;

const attempts = 3;
/** With no known window, this still keeps the map from drowning the sprint. */
const assumedWindow = 16_384;

/** Asks a planner for a sprint's bridge plan, and has it put right what is wrong. The plan is strictly valid. */
export async function planSprint(options: PlanSprintOptions): Promise<Planned> {
  const { sprint, smallPlanner, smallBuilder } = options;
  const planning = await openPlanning(options);
  const existing = [...planning.files.values()].filter(({ path }) => isCode(path));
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
    closing: asked.askWholeFeature ? describeHabit(options) : {},
    schema: (attempt) => ({
      name: "sprint_outline",
      schema: replySchema({ ...asked, paths: attempt > 0 ? paths : undefined }),
    }),
    read: (text) => readPlannerReply(planning, text),
  });
  if ("kind" in end) return end;
  if ("value" in end) return { kind: "plan", document: end.value.document };
  const reason = `the planner gave no usable plan in ${attempts} attempts. It was last told: “${end.problems.join(" ")}”`;
  return { kind: "failed", reason };
}

export async function openPlanning(options: PlanSprintOptions): Promise<SprintSurvey> {
  const { folder, spec, sprint, runner, testCommand, smallBuilder, contextTokens = assumedWindow } = options;
  const styles = new Map(knownRunners().flatMap(({ name, style }) => (style ? [[name, style] as const] : [])));
  const survey = await surveySprint(folder, spec, sprint, options.addedEarlier);
  return {
    ...survey,
    folder,
    spec,
    planned: options.planned,
    sprint,
    runner,
    testCommand,
    contextTokens,
    smallBuilder,
    styles,
  };
}

interface Inquiry<Value> {
  instructions: string;
  closing?: Record<string, string | undefined>;
  schema(attempt: number): ModelRequest["schema"];
  read(text: string): Checked<Value>;
}

/** Asks until the answer can be used. Doubts are guesses, so the planner hears them once and then decides. */
export async function askPlanner<Value extends { doubts: string[] }>(
  { ask, onRejected, sight, signal, hint, smallPlanner, mayChange = [] }: PlanSprintOptions,
  planning: SprintSurvey,
  { instructions, closing, schema, read }: Inquiry<Value>,
): Promise<Checked<Value> | Stop> {
  const { contextTokens, files } = planning;
  let opening = plannerMessages(
    planning,
    instructions,
    {
      ...closing,
      "Existing tests that the user allows to change": mayChange.map((test) => `- ${test}`).join("\n"),
      Hint: hint,
    },
    smallPlanner,
  );
  let doubted: Value | undefined;
  const end = await askUntilValid({
    attempts,
    onRejected,
    async ask(attempt, last) {
      const messages = [...opening, ...feedBack(last, "planner/repair", contextTokens / 3)];
      const request = { messages, schema: schema(attempt), signal, temperature: attempt * 0.3, expectedTokens: 600 };
      const looks = attempt === 0 && sight && files.size > 0;
      const looked = looks && (await askAfterLooking(ask, sight, { ...request, messages: invitedToLook(opening) }));
      if (!looked) return ask(request);
      opening = withFindings(opening, looked.messages, contextTokens);
      return looked.reply;
    },
    read(text): Checked<Value> {
      const answer = read(text);
      if (!("value" in answer) || answer.value.doubts.length === 0 || doubted) return answer;
      doubted = answer.value;
      return { problems: doubted.doubts };
    },
  });
  return "problems" in end && doubted ? { value: doubted } : end;
}

function invitedToLook(opening: Message[]): Message[] {
  return appended(opening, "system", readPrompt("planner/look"));
}

/** Later attempts have a schema in place of tools, and some servers then refuse the calls, so their results go in as text. */
function withFindings(opening: Message[], looked: Message[], window: number): Message[] {
  const found = looked.flatMap(({ role, content }) => (role === "tool" ? content : [])).join("\n\n");
  const results = clipText(found, window * 0.8 - estimatePrompt(opening));
  return results ? appended(opening, "user", readPrompt("planner/looked", { results })) : opening;
}

function appended(messages: Message[], role: Message["role"], text: string): Message[] {
  return messages.map((message) =>
    message.role === role ? { ...message, content: `${message.content}\n\n${text}` } : message,
  );
}

/** What an outline must hold. */
function outlineInstructions(asked: Asked): string {
  const parts = [
    "instructions",
    asked.askWholeFeature && "whole-feature",
    asked.askRead && "read",
    asked.askTestFile && { new: "test-file", existing: "test-home" }[asked.askTestFile],
    asked.askNamesFor.length > 0 && "test-names",
    asked.askTestsChanged && "tests-changed",
  ];
  return parts.flatMap((part) => (part ? readPrompt(`planner/${part}`) : [])).join("\n");
}

/**
 * A first request, which ends with the sections of `closing`. The repository takes what these, the sprint and the
 * replies leave of the window.
 */
function plannerMessages(
  planning: SprintSurvey,
  system: string,
  closing: Record<string, string | undefined>,
  isSmall = false,
): Message[] {
  const { folder, spec, task, files, testCommand, contextTokens } = planning;
  const whole = describeWhole(planning, isSmall ? smallModelsShare : contextTokens);
  const fixed = estimateTokens(
    [system, task, ...Object.values(closing), spec.description, ...Object.values(whole)].join(),
  );
  const room = Math.max(
    0,
    Math.min(Math.min(contextTokens * 0.65, 16_000) - fixed, isSmall ? smallModelsShare : Infinity),
  );
  const project = clipText(spec.description, room * 0.15);
  const section = (heading: string, body?: string): string => (body ? `## ${heading}\n${body}` : "");
  const user = [
    section("Project", project),
    ...Object.entries(whole).map(([heading, body]) => section(heading, body)),
    files.size === 0
      ? section("Files", "(none yet)")
      : describeFiles(folder, files, task, room - estimateTokens(project)),
    section("Test command", testCommand),
    section("Sprint to plan", task),
    ...Object.entries(closing).map(([heading, body]) => section(heading, body)),
  ]
    .filter(Boolean)
    .join("\n\n");
  return [
    { role: "system", content: system },
    { role: "user", content: user },
  ];
}
