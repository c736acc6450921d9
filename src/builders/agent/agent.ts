import type { AgentSource, Settings } from "../../config/settings.js";
import {
  abortAfterMinutes,
  cancelled,
  estimateTokens,
  type Model,
  type ModelOptions,
  type ModelRequest,
  type Reply,
  type Stop,
} from "../../models/model.js";
import { type Models, openModels } from "../../models/open-models.js";
import { adoptModel, type OwnModel } from "../../models/own-model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { createCopy } from "../../workspace/create-copy.js";
import { tryGit } from "../../workspace/git.js";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";
import { runHeadless, type TurnEnd } from "./agent-process.js";
import { type AgentCommand, type Errand, readAgentCommand } from "./read-agent-command.js";

/** A coding agent. It can work in a folder, and it can stand wherever a model is asked for an answer. */
export class Agent implements Model {
  readonly name: string;
  readonly slots: number;
  readonly contextTokens = undefined;
  /** How many turns a sprint may take. */
  readonly turns: number;
  private readonly command: AgentCommand;

  /** Refuses a command that cannot be run. */
  constructor(
    private readonly root: string,
    private readonly source: AgentSource,
  ) {
    this.command = readAgentCommand(source);
    this.name = this.command.name;
    this.slots = source.slots;
    this.turns = source.turns;
  }

  /** Its final message is the reply. It is started in a throwaway copy, so whatever it writes there is lost. */
  async ask({ messages, schema, signal, onText }: ModelRequest): Promise<Reply | Stop> {
    const prompt = [
      readPrompt("agent/answer"),
      ...messages.map(({ role, content }) =>
        role === "assistant" ? readPrompt("agent/earlier-reply", { reply: content }) : content,
      ),
      ...(schema ? [readPrompt("agent/schema", { schema: JSON.stringify(schema.schema) })] : []),
    ].join("\n\n");
    const reply = await inThrowawayCopy(this.root, (folder) =>
      this.takeTurn("answering", folder, prompt, signal),
    ).catch((thrown: unknown) => this.failure(String(thrown)));
    if (reply.kind === "stop") return reply;
    onText?.(reply.text);
    return reply.brokeOff ? this.failure(reply.flaw) : reply;
  }

  /** A reply that `brokeOff` is that of an agent which crashed. Whether its work is worth judging is for the caller. */
  async takeTurn(errand: Errand, folder: string, prompt: string, signal?: AbortSignal): Promise<Reply | Stop> {
    const { protocol, argv } = this.command;
    const { minutes } = this.source;
    const run = protocol === "acp" ? (await import("./run-over-acp.js")).runOverAcp : runHeadless;
    const started = performance.now();
    const timeUp = abortAfterMinutes(minutes);
    const turn = { argv: argv[errand], errand, folder, prompt, signal: AbortSignal.any([timeUp, signal ?? []].flat()) };
    const end = await run(turn).catch((thrown: unknown): TurnEnd => ({ text: "", crash: String(thrown) }));
    if (signal?.aborted) return cancelled;

    const { text } = end;
    return {
      kind: "reply",
      text,
      reasoning: "",
      flaw: timeUp.aborted ? `it was stopped at the limit of ${minutes} minutes a turn` : (end.crash ?? end.cutShort),
      brokeOff: !timeUp.aborted && end.crash !== undefined,
      model: this.name,
      usage: { promptTokens: estimateTokens(prompt), completionTokens: estimateTokens(text), estimated: true },
      milliseconds: Math.round(performance.now() - started),
    };
  }

  failure(cause: string | undefined): Stop {
    const fix = `check that ${this.name} works by itself, and is logged in`;
    return { kind: "stop", code: "agent_failed", reason: `the agent ${this.name} failed: ${cause}`, fix };
  }

  /** Nothing outlives a turn. */
  async close(): Promise<void> {}
}

/** A project with no commit lends an empty folder. */
async function inThrowawayCopy<T>(root: string, use: (folder: string) => Promise<T>): Promise<T> {
  if (!(await tryGit(root, ["rev-parse", "--verify", "--quiet", "HEAD"])).ok) return withScratchFolder(use);
  const { folder, remove } = await createCopy(root, { tree: "HEAD", commit: "HEAD", dependencies: false });
  try {
    return await use(folder);
  } finally {
    await remove();
  }
}

/** The models of `openModels`, with an agent in each role that has one. No server is looked for on its behalf. */
export function openRoles(root: string, settings: Settings, options: ModelOptions & { ownModel?: OwnModel }): Models {
  const models = openModels(settings, options);
  const own = options.ownModel && adoptModel(options.ownModel);
  if (own)
    return {
      ...models,
      builder: async () => own,
      planner: settings.wish.separatePlanner ? models.planner : async () => own,
    };
  const open = (role: "builder" | "planner"): Models["builder"] => {
    const source = settings.agents[role];
    return source ? async () => new Agent(root, source) : models[role];
  };
  return { ...models, builder: open("builder"), planner: open("planner") };
}
