import { plainLine } from "../../formats/plain-text.js";
import { conversationType } from "../../journal/events.js";
import { taskOf } from "../../journal/run-state.js";
import { askModel } from "../../models/ask-model.js";
import { estimatePrompt, type Model, nothingSaid, type Stop, saysTooLong, type ToolCall } from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { listChanges } from "../../workspace/list-changes.js";
import { describeFailures, describeSprint } from "../brief.js";
import type { BuildEnd, Builder, Job } from "../builder.js";
import { describeMove } from "../describe-move.js";
import { Conversation, fitWindow, type ToolResult } from "./conversation.js";
import { editingTools, wasWritten } from "./editing.js";
import { type Ending, endingTools, judgeClaim } from "./ending.js";
import { lookingTools } from "./looking.js";
import { runningTool } from "./running.js";
import { showProject } from "./show-project.js";
import { callTool, headlineOf, isError, type Tool } from "./tool.js";

/** The code of the Stop by which this builder declines a model that turns out not to call tools. */
export const cannotCallTools = "cannot_call_tools";

/** What a tool gives that is more than words. */
type Answer = Ending | Omit<ToolResult, "headline">;

/** To the journal, the conversation is this one step, and each turn is an attempt at it. */
const step = 1;
const limits = { turns: 250, fruitlessTurns: 5, refusedFinishes: 8 };
/** In tokens, and at most a share of the window. */
const replyRoom = 4096;
/** Of a request that a server found too long, the share that is then taken for its window. */
const shareAfterRefusal = 0.85;

/** One conversation in which a model reads, edits and tests the copy, until the verifier accepts its `finish`. */
export function toolsBuilder({ mayDecline }: { mayDecline: boolean }): Builder {
  return { build: (job) => build(job, mayDecline) };
}

async function build(job: Job, mayDecline: boolean): Promise<BuildEnd> {
  const { sprint, journal } = job;
  const place = { task: sprint.id, step };
  const outline = {
    id: step,
    type: conversationType,
    description: sprint.title,
    dependsOn: [],
    hash: sprint.inputHash,
  };
  if (!taskOf(journal.run, sprint.id).steps.has(step))
    journal.append({ type: "task_planned", task: sprint.id, steps: [outline] });

  const end = await converse(job, new Conversation(journal, place), mayDecline);
  if (end.kind === "stop") return end;
  const reason = end.kind === "done" ? undefined : end.reason;
  journal.append({ type: "step_ended", ...place, status: reason === undefined ? "completed" : "failed", reason });
  return end;
}

async function converse(job: Job, conversation: Conversation, mayDecline: boolean): Promise<BuildEnd> {
  const { sprint, copy, journal, hint } = job;
  const model = await job.models.builder();
  const { contextTokens } = model;
  const sight = { ...copy, contextTokens };
  const tools: Tool<Answer>[] = [
    ...lookingTools<Answer>(sight, (text, picture) => ({ outcome: "ok", text, picture })),
    ...editingTools(job, step),
    runningTool(job, contextTokens),
    ...endingTools(job, { hasBeenWeak: () => conversation.count("weak") > 0, contextTokens }),
  ];
  if (conversation.messages.length < 2) {
    const end = await open(job, conversation, contextTokens);
    if (end) return end;
  }
  const hasCalled = (): boolean => journal.run.attempts.some(({ task, calls }) => task === sprint.id && calls);
  // A broken or empty reply says nothing of whether tools work.
  const hasSpoken = (): boolean =>
    conversation.messages.some(({ role, content }) => role === "assistant" && content !== nothingSaid);
  const move = describeMove(job);
  const untoldMove = (): string => (conversation.messages.some(({ content }) => content.includes(move)) ? "" : move);

  for (;;) {
    for (let call = conversation.openCall; call; call = conversation.openCall) {
      const result = await carryOut(job, tools, call);
      // A `finish` that ends the sprint stays open, so that it is judged again if the run is cut short before landing.
      if ("kind" in result) return result;
      conversation.answer(call, { ...result, text: [result.text, untoldMove()].filter(Boolean).join("\n\n") });
    }
    if (mayDecline && hasSpoken() && !hasCalled()) return decline("the model's first reply called no tool");
    const limit = limitReached(conversation);
    if (limit) return endAt(job, conversation, limit);

    if (conversation.messages.at(-1)?.role === "assistant") conversation.tell("user", readPrompt("tools/nudge"));
    if (untoldMove()) conversation.tell("user", move);
    if (hint && !conversation.messages.some(({ role, content }) => role === "user" && content.includes(hint)))
      conversation.tell("user", `## Hint\n\n${hint}`);
    const end = await takeTurn(job, model, conversation, tools);
    if (end?.kind === "stop" && end.code === "tools_refused" && mayDecline && !hasCalled())
      return decline(`the server takes no tools (${end.reason})`);
    if (end) return end;
  }
}

function decline(reason: string): Stop {
  return { kind: "stop", code: cannotCallTools, reason };
}

/** Work that is already in the copy, a person's perhaps, is judged before any model is asked. */
async function open(job: Job, conversation: Conversation, window = Infinity): Promise<BuildEnd | undefined> {
  const { sprint, copy, journal } = job;
  const changes = await listChanges(copy.root, copy.start, await copy.snapshot());
  const sections = [await showProject(copy.folder, textToRank(job), window)];
  sections.push(describeSprint(job, { window }));
  const { claim, moved } = taskOf(journal.run, sprint.id);
  // Work that was done to other words may well pass, and would then land with nothing revised.
  if (changes.length > 0 && (claim || !moved?.revised)) {
    const judged = await judgeClaim(job, claim ?? { testsChanged: [] });
    if ("kind" in judged) return judged;
    if (judged.verdict !== "FAIL") return { kind: "done", judgement: judged };
    const files = plainLine(changes.map(({ file }) => file).join(", "), 1000);
    const failures = describeFailures(judged.failures, window / 2);
    sections.push(readPrompt("tools/resumed", { files, failures }));
  }
  sections.push(describeMove(job));
  if (conversation.messages.length === 0)
    conversation.tell("system", readPrompt(sprint.setUp ? "tools/set-up" : "tools/instructions"));
  conversation.tell("user", sections.filter(Boolean).join("\n\n"));
  return undefined;
}

function textToRank({ sprint }: Job): string {
  const { title, description, criteria, contract } = sprint;
  return [title, description, ...criteria.map(({ text }) => text), ...contract.estimatedFiles].join("\n");
}

async function carryOut(job: Job, tools: Tool<Answer>[], call: ToolCall): Promise<ToolResult | BuildEnd> {
  const headline = headlineOf(call);
  if (wasWritten(job, step)) return { outcome: "ok", headline, text: "Done." };
  const result = await callTool(tools, call);
  if (typeof result === "string") return { outcome: isError(result) ? "error" : "ok", headline, text: result };
  return "kind" in result ? result : { ...result, headline };
}

function limitReached(conversation: Conversation): string | undefined {
  if (conversation.fruitlessTurns >= limits.fruitlessTurns)
    return `the builder's last ${limits.fruitlessTurns} turns got it nothing new`;
  if (conversation.refusals >= limits.refusedFinishes)
    return `the builder's work was refused ${limits.refusedFinishes} times`;
  return conversation.turns >= limits.turns ? `the builder did not finish in ${limits.turns} turns` : undefined;
}

/** Work that was sent back only for a weakness still lands, if it still holds. */
async function endAt(job: Job, conversation: Conversation, limit: string): Promise<BuildEnd> {
  const task = taskOf(job.journal.run, job.sprint.id);
  if (task.claim && conversation.count("weak") > 0) {
    const judged = await judgeClaim(job, task.claim);
    if ("kind" in judged) return judged;
    if (judged.verdict !== "FAIL") return { kind: "done", judgement: judged };
  }
  const faults = (task.judgement?.checks ?? []).filter(({ status }) => status === "FAIL");
  return { kind: "failed", reason: [limit, ...faults.map(({ name, evidence }) => `${name}: ${evidence}`)].join("\n") };
}

async function takeTurn(
  { sprint, journal, budget, signal }: Job,
  model: Model,
  conversation: Conversation,
  tools: Tool<Answer>[],
): Promise<BuildEnd | undefined> {
  const window = Math.min(model.contextTokens ?? Infinity, conversation.window);
  const replyIn = (tokens: number): number => Math.min(replyRoom, Math.floor(tokens / 5));
  const fitIn = (tokens: number) =>
    fitWindow(conversation.messages, tokens - replyIn(tokens) - estimatePrompt([], tools));
  const [messages, expectedTokens] = [fitIn(window), replyIn(window)];
  if (!messages) return { kind: "failed", reason: `the sprint and one turn do not fit a window of ${window} tokens` };
  const temperature = conversation.fruitlessTurns > 1 ? 0.6 : 0.2;
  const reply = await askModel(
    { journal, task: sprint.id, step, model, role: "builder", budget, parts: conversation.news },
    { messages, tools, temperature, expectedTokens, signal },
  );
  if (reply.kind === "stop") {
    // The server's window was not known, or it counts more tokens than we do.
    const smaller = Math.floor(estimatePrompt(messages, tools) * shareAfterRefusal);
    if (!saysTooLong(reply.reason) || !fitIn(smaller)) return reply;
    conversation.window = smaller;
    return undefined;
  }
  if (reply.flaw !== undefined && !reply.brokeOff)
    conversation.tell("user", `Your last reply was not used: ${reply.flaw}`);
  return undefined;
}
